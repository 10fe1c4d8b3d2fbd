/* What a worker can be asked to do. A kind of job is one function and one row in jobs.c.
 * An operation submits jobs through sampler/scheduler/task.h. */
#pragma once

#include "cartography/base/progress.h"
#include "proto/message.h"

typedef struct worker worker_t;

typedef struct {
    worker_t *worker;
    json_t *params;
    GPtrArray *inputs; /* of GBytes */
    /* Report now and then: a job that shows no progress for the server's --job-timeout is
     * taken for hung. */
    const progress_t *progress;
    json_t *result;     /* an empty object to fill */
    GPtrArray *outputs; /* an empty array that owns the GBytes added to it */
} job_t;

typedef struct {
    const char *name;
    /* Runs on the worker's one job thread, and may use parallel_for. A job may run twice, so it
     * must have no effect but its result. ERR_UNAVAILABLE gives it to another worker. */
    int (*run)(job_t *job, err_t *err);
} job_kind_t;

/* Ended by {0}. */
extern const job_kind_t job_kinds[];

/* Whether the server has taken the job back. Any thread may ask. */
bool job_canceled(const job_t *job);
/* An input frame, or NULL and an error where the job has too few. */
const void *job_input(const job_t *job, size_t index, size_t *size, err_t *err);
/* Adds an output frame and takes the array. */
void job_output(job_t *job, GByteArray *bytes);
