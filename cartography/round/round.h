/* A round in three pure steps: fit, scan and select. Workers, `sample` and `compare` all call
 * these. The result depends on neither the order of the items nor how they are sharded. */
#pragma once

#include "cartography/learn/learner.h"
#include "cartography/round/candidates.h"
#include "cartography/round/spec.h"
#include "cartography/strategies/table.h"

/* `labeled` has targets, and may have no rows. `learner` makes the map and CAL's dynamics, and NULL
 * means the built-in one. The pool is always scanned with a linear model. */
fit_t *round_fit(const round_spec_t *spec, const examples_t *labeled, const learner_t *learner,
                 err_t *err);
void fit_destroy(fit_t **self_p);
void fit_pack(const fit_t *self, GByteArray *out);
fit_t *fit_unpack(unpack_t *in);
/* Whether a fit from elsewhere is safe to use in this space. */
bool fit_matches(const fit_t *self, const space_t *space);

typedef struct {
    features_t *features; /* covers the space; the scan prepares it */
    uint32_t first_row;
    /* Bit i % 8 of byte i / 8 is set where the shard's row i may be picked. NULL: all may. */
    const uint8_t *eligible;
} scan_shard_t;

/* Those of a pool in memory. `eligible` has a flag for each row, or is NULL. Caller frees. */
scan_shard_t *round_shards(const pool_t *pool, const bool *eligible);

/* Uses all cores. No shards give no candidates. */
candidates_t *round_scan(const round_spec_t *spec, const fit_t *fit, const space_t *space,
                         const scan_shard_t *shards, size_t n_shards);
/* The scan's key for each row of one shard, to score any item on demand. Lower is better. */
void round_keys(const round_spec_t *spec, const fit_t *fit, const space_t *space, features_t *shard,
                float *keys);

typedef struct {
    uint32_t row;
    float score;        /* finite; the strategy's own measure, where higher is more wanted */
    uint32_t topped_up; /* 1 for a random item that fills the batch */
} pick_t;

typedef struct {
    size_t n;
    size_t batch; /* the first picks are the batch */
    pick_t *picks;
    char *fallback;       /* the fit's, or one that selecting met, or NULL */
    char *note;           /* that the strategy saw only a sample of the pool, or NULL */
    gauge_t gauge;        /* empty unless the spec asked for it and there was a model */
    barren_list_t barren; /* what the strategy found, by rows of the pool */
} ranking_t;

/* `labeled` and `learner` are those given to round_fit. */
ranking_t *round_select(const round_spec_t *spec, const fit_t *fit, const examples_t *labeled,
                        const candidates_t *candidates, const learner_t *learner, err_t *err);
void ranking_destroy(ranking_t **self_p);
void ranking_pack(const ranking_t *self, GByteArray *out);
ranking_t *ranking_unpack(unpack_t *in);

/* A whole round on a pool in memory. */
typedef struct {
    const pool_t *pool;
    const bool *eligible; /* one for each row of the pool */
    /* Gives a row's text. Needed only by a learner that reads texts. */
    const char *(*text_of)(const void *context, size_t row);
    const void *context;
} local_pool_t;

/* Hands the fit to the caller too, unless `fit_out` is NULL. */
ranking_t *round_run(const round_spec_t *spec, const examples_t *labeled, const local_pool_t *pool,
                     const learner_t *learner, fit_t **fit_out, err_t *err);
