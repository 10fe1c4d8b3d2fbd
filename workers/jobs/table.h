/* The kinds of job that a worker can do. */
#pragma once

#include "workers/jobs/job.h"

typedef struct {
    const char *name;
    /* Runs on the worker's one job thread, and may use parallel_for. A job may run twice, so it
     * must have no effect but its result. ERR_UNAVAILABLE gives it to another worker. */
    int (*run)(job_t *job, err_t *err);
} job_kind_t;

/* Ended by {0}. */
extern const job_kind_t job_kinds[];
/* Also fails where one message cannot carry the outputs. */
int job_run_kind(const char *name, job_t *job, err_t *err);
