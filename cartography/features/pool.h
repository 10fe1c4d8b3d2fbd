/* A pool's features, all in memory. Its rows are numbered through the shards in order. */
#pragma once

#include "cartography/features/features.h"

typedef struct {
    size_t n;
    size_t n_shards;
    features_t **shards;
    size_t *first_rows; /* n_shards + 1 */
    space_t *space;     /* NULL until pool_finish */
} pool_t;

pool_t *pool_new(void);
void pool_destroy(pool_t **self_p);
/* Takes the shard. */
void pool_add(pool_t *self, features_t *shard);
/* Counts the terms, makes the space and prepares every shard, on all cores. Threads may then
 * share the pool. */
void pool_finish(pool_t *self, sparse_kind_t sparse, uint32_t dense_dim);
/* The same with a space that was made elsewhere, which it takes. */
void pool_use_space(pool_t *self, space_t *space);

/* Shards for texts in memory, on all cores. `vectors` has a row for each text, or is NULL. */
pool_t *pool_featurize(const strings_t *texts, const vectors_t *vectors, sparse_kind_t sparse);
/* pool_featurize, then pool_finish. */
pool_t *pool_from_texts(const strings_t *texts, const vectors_t *vectors, sparse_kind_t sparse);

/* features_count for several shards, on all cores. */
void shards_count(features_t *const *shards, size_t n, doc_counts_t *total);

/* The shard that holds a row. */
size_t pool_shard_of(const pool_t *self, size_t row);
/* The n rows at `which`, or the first n where that is NULL. */
rows_t *pool_rows(const pool_t *self, const uint32_t *which, size_t n);
