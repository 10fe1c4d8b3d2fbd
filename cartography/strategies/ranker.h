/* The model that screening ranks by: a linear SVM of one class against the rest, in which that
 * class outweighs all the rest together many times over. It then describes what the class's texts
 * have, and hardly what others have. A model trained for accuracy does the opposite: it puts the
 * class's rarity into its word weights, so that the shortest texts rank first. */
#pragma once

#include "cartography/learn/examples.h"
#include "cartography/learn/scorer.h"

typedef struct ranker ranker_t;

/* Trains one and appends it to `out`. Appends nothing unless some items have the class and some
 * lack it. */
void ranker_train(const examples_t *labeled, uint32_t class, GByteArray *out);
/* Readies what ranker_train wrote for shards of the space, which it borrows. Threads may share it.
 * NULL once `in` has failed. */
ranker_t *ranker_open(unpack_t *in, const space_t *space);
void ranker_destroy(ranker_t **self_p);

/* Writes a key for each row: lower is more likely of the class. */
void ranker_score(const ranker_t *self, const features_t *shard, float *keys);
