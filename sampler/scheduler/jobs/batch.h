/* One request on its way through the dispatcher, whose lock guards it. */
#pragma once

#include "sampler/scheduler/jobs/job_request.h"

typedef struct {
    message_t *reply;
    GArray *units; /* of uint32_t */
} finished_job_t;

typedef struct {
    const job_request_t *request;
    const spread_t *spread; /* NULL for a single job, which counts as one unit */
    size_t n_units, n_waiting, n_done;
    bool *waiting;
    uint8_t *losses;     /* how often each unit was taken from a worker that failed it */
    char *last_loss;     /* why, or NULL */
    uint64_t cache_seed; /* with a unit's number, names it in a worker's `cached` */
    GQueue finished;     /* of finished_job_t, to be collected */
    err_t failure;       /* ERR_NONE while all is well */
    int64_t served_at;   /* when it last got a worker, or came */
    int64_t staffed_at;  /* when a worker that can do it was last known */
    char *stage;         /* what a single job's worker last reported */
    size_t stage_done, stage_total;
} batch_t;

/* It has failed already where no message can carry the inputs. */
batch_t *batch_new(const job_request_t *request, const spread_t *spread);
void batch_destroy(batch_t **self_p);
void finished_job_destroy(finished_job_t **self_p);

/* Takes waiting units for one worker: those it has cached, else those that nobody has, else
 * some of another worker's. `cached` and each of `others` is a set of units' names. */
GArray *batch_take(batch_t *self, GHashTable *cached, const GPtrArray *others);
/* Takes the reply and the units, and notes in `cached` that the worker has them now. */
void batch_finish(batch_t *self, message_t *reply, GArray *units, GHashTable *cached);
/* Lets the units wait again. With a reason, this counts against them, and too many such losses
 * fail the batch. */
void batch_put_back(batch_t *self, const GArray *units, const char *reason);
