/* Turns Label Studio's tasks and annotations into votes, the same way whether a webhook brought
 * them or we fetched them. These block. */
#pragma once

#include "proto/params.h"
#include "sampler/doors/label_studio/config.h"
#include "sampler/service/remote.h"

/* The key of a task's data that holds the id of its item. */
#define LS_ITEM_ID "item_id"
/* Holds the leases of the items that wait in Label Studio. */
#define LS_HOLDER "label-studio"

/* The project's status, which the caller owns. Creates the project to suit `config` if need be. */
json_t *mirror_open_project(const remote_t *remote, const char *project, const ls_config_t *config,
                            err_t *err);

typedef struct mirror mirror_t;

/* `ls_project` is Label Studio's description of its project. Borrows `remote` and `project`. */
mirror_t *mirror_new(const remote_t *remote, const char *project, const json_t *ls_project,
                     err_t *err);
/* The same from a call for predictions, which has only "project": "ID.SECONDS" and the
 * configuration. */
mirror_t *mirror_new_by_uid(const remote_t *remote, const char *project, const json_t *body,
                            err_t *err);
void mirror_destroy(mirror_t **self_p);
const ls_config_t *mirror_config(const mirror_t *self);
/* The tasks so far that were left out, since their data lacks what the configuration shows. */
size_t mirror_without_text(const mirror_t *self);

/* Each of these takes an array. Repeating one, or sending an older state after a newer one, changes
 * nothing. They return the number of votes that changed, or -1.
 *
 * A task that is no item of the project, by id or by text, is imported. A task's "annotations" are
 * taken as all that it has where `complete` is set, so that missing ones count as deleted. */
int64_t mirror_tasks(mirror_t *self, const json_t *tasks, bool complete, err_t *err);
int64_t mirror_deletions(mirror_t *self, const json_t *annotations, err_t *err);

/* An id that may be a number or a string, as a new string. NULL for anything else. */
json_t *ls_id(const json_t *id);
