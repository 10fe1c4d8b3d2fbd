/* The jobs of a worker that was started with --model. It does no others, so that an answer never
 * waits behind a round. Any worker moderates with the default model. */
#pragma once

#include "workers/jobs/job.h"

/* Such a worker announces this, followed by the name, for each of its models. */
#define MODEL_TAG "model:"

/* All that it announces, as a new array. */
json_t *model_abilities(GHashTable *models);

int model_predict_job(job_t *job, err_t *err);
int moderate_job(job_t *job, err_t *err);
