/* A round's scan that embeds only a part of a large pool:
 *
 * 1. A sample, which stays the same from round to round but for the rows that were answered.
 * 2. Candidates from the whole pool. A student learns the round's model from the sample and the
 *    labels, and a scout takes it through the pool's n-grams.
 *
 * The round's own model then scans both. What is embedded follows from the inputs alone, so a cache
 * of vectors changes the time and never the picks. */
#pragma once

#include "cartography/scout/scout.h"

enum {
    PARTIAL_ABOVE = 12000, /* different texts. A pool of no more is embedded whole. */
    PARTIAL_SAMPLE = 10000,
};

/* Where the pool is. The functions fill `err` and return NULL on failure. */
typedef struct {
    const space_t *space;  /* the round's */
    const space_t *ngrams; /* the scout's */
    /* On the rows that the round may pick. */
    finds_t *(*scout)(void *context, const scout_t *scout, err_t *err);
    /* A row `lasts` where later rounds will ask for it too. */
    strings_t *(*texts)(void *context, const uint32_t *rows, size_t n, bool lasts, err_t *err);
    vectors_t *(*vectors)(void *context, const uint32_t *rows, const strings_t *texts, bool lasts,
                          err_t *err);
    void *context;
} partial_pool_t;

/* In place of round_scan. `labeled` is as for round_fit, with texts. The head has its texts. */
candidates_t *partial_scan(const round_spec_t *spec, const fit_t *fit, const examples_t *labeled,
                           const partial_pool_t *pool, err_t *err);

/* Some rows of the pool, embedded. */
typedef struct {
    uint32_t *rows;
    strings_t *texts;
    vectors_t *vectors;
} portion_t;

/* The sample of step 1 alone. It needs neither space. */
portion_t *partial_sample(const partial_pool_t *pool, err_t *err);
void portion_destroy(portion_t **self_p);

/* For a user, of a round that was run this way. */
#define PARTIAL_NOTE                                                                           \
    "the encoder read only the part of this large pool that the round needed; --exact has it " \
    "read all"
