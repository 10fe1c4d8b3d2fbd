/* The jobs of a round, one file each. */
#pragma once

#include "cartography/round/round.h"
#include "workers/jobs/job.h"
#include "workers/jobs/round_frames.h"

int count_job(job_t *job, err_t *err);
int fit_job(job_t *job, err_t *err);
int scan_job(job_t *job, err_t *err);
int scout_job(job_t *job, err_t *err);
int select_job(job_t *job, err_t *err);
int train_job(job_t *job, err_t *err);
int embed_job(job_t *job, err_t *err);

/* Fit or select with another learner than the built-in one. They need no client and no shards. */
typedef int learner_job_fn(job_t *job, const learner_t *learner, err_t *err);
learner_job_fn fit_job_with, select_job_with;
/* Needs neither, and ignores the learner. */
learner_job_fn train_job_with;
