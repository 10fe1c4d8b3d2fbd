/* Brings a sound project up to date from a store whose log has gaps. Nothing is copied as it is
 * stored: it all goes in through the operations, so the project's counts and indexes stay right. */
#pragma once

#include "sampler/service/remote.h"

typedef struct {
    size_t n_replayed, n_failed; /* events */
} replay_t;

/* Replays the settings, the items and the events of the history that `to` lacks. A failure ends
 * only the step that it is in, and the first is returned. */
int replay_project(const remote_t *from, const remote_t *to, const char *project, replay_t *out,
                   err_t *err);

/* The last event of a project's history, which the caller owns; an empty object if there is none.
 */
json_t *replay_last_event(const remote_t *remote, const char *project, err_t *err);
bool replay_can_read_items(const remote_t *remote, const char *project);
