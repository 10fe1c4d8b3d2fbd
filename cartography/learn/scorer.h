/* A linear model readied for whole shards: the fast path of every scan. Threads may share it. */
#pragma once

#include "cartography/learn/linear.h"

typedef struct scorer scorer_t;

/* Borrows both. The model has the space's dimensions. */
scorer_t *scorer_new(const linear_t *model, const space_t *space);
void scorer_destroy(scorer_t **self_p);

/* Writes shard->n x width outputs: linear_apply on the expanded rows, up to rounding. A row's
 * result does not depend on which shard it is in. The shard is prepared for the space. */
void scorer_apply(const scorer_t *self, const features_t *shard, float *outputs);
