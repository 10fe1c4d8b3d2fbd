/* Which rows of a pool are copies of which, and a fixed sample of its different texts. Each is made
 * once for a state of the pool and kept in its notes. Making one blocks. */
#pragma once

#include "sampler/scheduler/training/pool_view.h"

typedef struct {
    size_t n_rows;    /* SHARD_ROWS for each shard, with those that do not exist */
    uint32_t *copies; /* for a group, how many rows it has; 0 for any other row */
    size_t n_items, n_groups;
} pool_census_t;

pool_census_t *pool_census_of(const errand_t *errand, pool_notes_t *notes, size_t n_shards,
                              err_t *err);
static inline pool_census_t *pool_census_of_view(const pool_view_t *view, err_t *err)
{
    return pool_census_of(&view->errand, view->notes, view->pool.n_shards, err);
}

void pool_census_destroy(pool_census_t **self_p);

typedef struct {
    size_t n;
    uint32_t *groups;
    float beyond;            /* the share of the groups that it leaves out */
    GBytes *texts, *vectors; /* as frames; the latter NULL without a dense part */
} pool_sample_t;

pool_sample_t *pool_sample_of(const pool_view_t *view, err_t *err);
/* Of these groups or, where their texts are long, of the first of them. Not kept in the notes. */
pool_sample_t *pool_sample_new(const pool_view_t *view, const uint32_t *groups, size_t n,
                               err_t *err);
void pool_sample_destroy(pool_sample_t **self_p);
/* With their texts. */
examples_t *pool_sample_examples(const pool_sample_t *self, const pool_view_t *view, err_t *err);

/* Every group, in a random order that is the same on every server. Caller frees. */
uint32_t *pool_census_shuffle(const pool_census_t *census);
