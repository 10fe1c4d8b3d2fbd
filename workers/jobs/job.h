/* What a worker can be asked to do. A kind of job is one file and one row in table.c.
 * An operation submits one with dispatcher_run, and a client with the operation job_run. */
#pragma once

#include "cartography/base/progress.h"
#include "proto/client.h"

/* What a worker keeps from job to job. */
typedef struct workbench workbench_t;

typedef struct {
    workbench_t *bench;
    client_t *client; /* to the server */
    json_t *params;
    GPtrArray *inputs; /* of GBytes */
    /* Report now and then: a job that shows no progress for the server's --job-timeout is
     * taken for hung. */
    const progress_t *progress;
    const int *canceled;
    json_t *result;     /* an empty object to fill */
    GPtrArray *outputs; /* an empty array that owns the GBytes added to it */
} job_t;

/* Whether the server has taken the job back. Any thread may ask. */
static inline bool job_canceled(const job_t *job)
{
    return job->canceled && g_atomic_int_get(job->canceled);
}

/* An input frame to unpack. One that the job lacks is empty. */
static inline unpack_t job_input(const job_t *job, size_t index)
{
    return frames_unpack(job->inputs, index);
}

/* Adds an output frame and takes the array. */
static inline void job_output(job_t *job, GByteArray *bytes)
{
    g_ptr_array_add(job->outputs, g_byte_array_free_to_bytes(bytes));
}
