/* What a worker keeps from job to job, so that a warm round computes nothing twice. */
#pragma once

#include "cartography/round/round.h"
#include "workers/jobs/job.h"
#include "workers/jobs/shard_cache.h"
#include "workers/models/trained.h"
#include "workers/process/worker.h"

struct workbench {
    shard_cache_t *shards;
    GHashTable *models; /* borrowed from the options */
    /* The last of each, with the frames that it came from. */
    space_t *space;
    examples_t *labeled;
    fit_t *fit;
    GPtrArray *space_source, *labeled_source, *fit_source;
    featurizer_t *embedder;
    trained_t *harshness; /* the default model of `moderate`, once it was asked for */
};

/* With NULL options, it has no shards. */
workbench_t *workbench_new(const worker_options_t *options);
void workbench_destroy(workbench_t **self_p);
