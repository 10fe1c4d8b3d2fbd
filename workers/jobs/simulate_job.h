/* The job "simulate": one trial of `cartal compare`. */
#pragma once

#include "workers/jobs/job.h"

/* Takes {protocol, round, seed, learner?} and a packed testbed, and gives a packed trial. */
int simulate_job(job_t *job, err_t *err);
