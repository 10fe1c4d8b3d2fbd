/* Keeps a Label Studio project stocked with the next items, and takes their labels back. All it
 * needs to know is in the two services, so it can stop and start again at any time. Blocks. */
#pragma once

#include "cartography/base/progress.h"
#include "sampler/doors/label_studio/api.h"
#include "sampler/service/remote.h"

typedef struct ls_sync ls_sync_t;

/* Works with Label Studio's project `ls_project`. Where that is 0, it is the one titled
 * "cartal: PROJECT", which is created if there is none. `progress` gets notes. Borrows the rest. */
ls_sync_t *ls_sync_new(const remote_t *remote, const char *project, ls_api_t *api,
                       int64_t ls_project, const progress_t *progress, err_t *err);
void ls_sync_destroy(ls_sync_t **self_p);
int64_t ls_sync_project(const ls_sync_t *self);

typedef struct {
    int64_t pulled; /* votes that were added, changed or withdrawn */
    int64_t pushed; /* new tasks */
    int64_t open;   /* tasks that nobody has answered */
    bool exhausted; /* the project has nothing more to offer */
} ls_sync_step_t;

/* Takes what has changed. Then, if at most half of `batch` tasks are open, tops them up. */
int ls_sync_step(ls_sync_t *self, int64_t batch, ls_sync_step_t *step, err_t *err);
