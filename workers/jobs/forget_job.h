/* The job "forget": drops all that the worker holds of a project that had an erasure. */
#pragma once

#include "workers/jobs/job.h"

int forget_job(job_t *job, err_t *err);
