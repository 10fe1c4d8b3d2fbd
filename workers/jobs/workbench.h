/* What a worker keeps from job to job, so that a warm round computes nothing twice. */
#pragma once

#include "cartography/round/round.h"
#include "workers/jobs/job.h"
#include "workers/jobs/shard_cache.h"
#include "workers/models/trained.h"

struct workbench {
    shard_cache_t *shards;
    GHashTable *models; /* name to trained_t */
    /* The last of each, with the frames that it came from. */
    space_t *space;
    examples_t *labeled, *skipped, *sample;
    fit_t *fit;
    GPtrArray *space_source, *labeled_source, *skipped_source, *sample_source, *fit_source;
    featurizer_t *embedder;
    trained_t *harshness; /* the default model of `moderate`, once it was asked for */
};

/* Takes `shards`, and borrows `models`. Either may be NULL. */
workbench_t *workbench_new(shard_cache_t *shards, GHashTable *models);
void workbench_destroy(workbench_t **self_p);
/* Drops the space, and the examples that were made in it. */
void workbench_forget_space(workbench_t *self);
