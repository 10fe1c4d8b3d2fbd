/* An input that is too large for a message comes as an empty frame, and the worker fetches it in
 * pieces. The job's "parcels" has the `frame`, `name` and `size` of each. */
#pragma once

#include "workers/jobs/job.h"

/* What a worker must announce to get such jobs. It implies ROUND_JOBS_TAG. */
#define PARCELS_TAG "parcels:1"

enum {
    PARCEL_PIECE = 16 << 20,
    PARCEL_MAX_BYTES = 2000 << 20,
};

/* The job's inputs, whole, as a new array. */
GPtrArray *parcels_fetch(const job_t *job, err_t *err);
