/* The jobs of a round. docs/protocol.md gives their parameters and results. */
#pragma once

#include "cartography/round/round.h"
#include "workers/jobs/job.h"

/* What a worker must announce to get them. Raise it with FEATURES_VERSION, and with any change to
 * these jobs' frames, so that workers of two releases never share a round. */
#define ROUND_JOBS_TAG "rounds:1"

/* The input frames of fit, scan and select. Those that a job does not need are empty or absent. */
typedef enum {
    FRAME_SPACE,
    FRAME_CLASSES,
    FRAME_TEXTS, /* this and the next two: of the labeled items */
    FRAME_TARGETS,
    FRAME_VECTORS,
    FRAME_FIT,
    FRAME_ELIGIBLE, /* a bit for each row of the pool */
    FRAME_CANDIDATES,
    FRAME_CANDIDATE_TEXTS, /* for a learner that reads texts */
    N_ROUND_FRAMES
} round_frame_t;

int count_job(job_t *job, err_t *err);
int fit_job(job_t *job, err_t *err);
int scan_job(job_t *job, err_t *err);
int select_job(job_t *job, err_t *err);
int embed_job(job_t *job, err_t *err);

/* Fit or select with another learner than the built-in one. They need no client and no shards. */
typedef int learner_job_fn(job_t *job, const learner_t *learner, err_t *err);
learner_job_fn fit_job_with, select_job_with;

/* Merges a scan's result, which it takes, into those so far, or NULL. */
void candidates_absorb(candidates_t **all, candidates_t *part, const quota_t *quota);
