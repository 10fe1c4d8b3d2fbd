/* The first half of a round: from a snapshot of a project to a fitted model. Everything here
 * blocks, so it is not for the loop's thread. */
#pragma once

#include "sampler/scheduler/scheduler.h"
#include "sampler/store/shard.h"
#include "workers/jobs/round_jobs.h"

/* All options of a round, NULL-terminated. */
extern const param_t *const round_option_tables[];
/* Those that no other table has. */
extern const param_t round_service_params[];

typedef struct {
    /* The caller sets these. They are borrowed. */
    scheduler_t *scheduler;
    const char *project;
    json_t *options; /* checked against round_option_tables */
    const progress_t *progress;
    const int *canceled;

    /* From fitting_open. */
    pool_info_t pool;
    labels_t *labels;
    pool_notes_t *notes;

    bool gauged; /* from checkpoint_plan */

    /* From fitting_choose_features. */
    sparse_kind_t sparse;
    char *vectors; /* an encoder, IMPORTED_VECTORS or NULL */
    uint32_t dense_dim;
    char *note; /* why the features are not those asked for, or NULL */

    /* From fitting_prepare and fitting_fit. */
    char *space_name; /* equal for equal spaces of one pool */
    GBytes *frames[N_ROUND_FRAMES];
    message_t *fitted;  /* the fit job's reply */
    learner_t *learner; /* NULL for the built-in one */
} fitting_t;

/* Frees what it owns, and not the struct. */
void fitting_clear(fitting_t *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fitting_t, fitting_clear)

int fitting_open(fitting_t *self, err_t *err);
int fitting_choose_features(fitting_t *self, err_t *err);
/* Makes the frames of the space and of the labeled items. */
int fitting_prepare(fitting_t *self, err_t *err);
/* The latter alone. */
int fitting_gather_labeled(fitting_t *self, err_t *err);
/* Makes the fit or select job use --learner. */
int fitting_open_learner(fitting_t *self, err_t *err);
int fitting_fit(fitting_t *self, err_t *err);

/* A request for a job of this round, with new parameters and inputs. */
job_request_t fitting_request(const fitting_t *self, const char *kind);
void job_request_clear(job_request_t *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job_request_t, job_request_clear)
/* Runs fit or select: on a worker, or with another learner here, while workers teach it. */
message_t *fitting_run(const fitting_t *self, const char *kind, learner_job_fn *here, err_t *err);
/* Runs such a job in this process. */
message_t *fitting_run_here(const fitting_t *self, learner_job_fn *here, err_t *err);
/* Runs a job on the shards from `first` on. Fills the rest of `spread`, which has its stage and
 * its collector. */
int fitting_spread(const fitting_t *self, const job_request_t *request, size_t first,
                   spread_t spread, err_t *err);
