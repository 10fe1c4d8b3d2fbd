/* What a recovery knows so far, and the account that it gives of it. */
#pragma once

#include "sampler/server/data/salvage.h"
#include "sampler/service/remote.h"

typedef struct {
    const char *home;
    salvage_t salvage;
    const remote_t *target, *later;
    json_t *sources; /* by project, where it is not the log */
    strings_t *notes;
} recovery_t;

G_GNUC_PRINTF(2, 3) void recovery_note(const recovery_t *self, const char *format, ...);
/* Caller frees. */
char *recovery_time(int64_t seconds);
/* The rows of an operation's list, as a new object by one of their keys. */
json_t *recovery_index(const remote_t *remote, const char *op, const char *list, const char *key,
                       err_t *err);
json_t *recovery_projects(const remote_t *remote, err_t *err);

/* What the salvage has mended and lost. */
void recovery_note_damage(const recovery_t *self);
/* The rows of recover_home. Notes what each project lacks. */
json_t *recovery_describe(const recovery_t *self, err_t *err);
