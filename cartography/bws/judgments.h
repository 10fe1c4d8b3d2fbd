/* Best-worst judgments: a tuple of items, and the two of them that someone picked. */
#pragma once

#include "cartography/base/rng.h"
#include "cartography/bws/design.h"

typedef struct {
    uint32_t items[BWS_MAX_SIZE]; /* as shown; published data sometimes repeats one */
    uint32_t annotator;
    uint8_t size;
    uint8_t best, worst; /* positions in items */
} bws_judgment_t;

/* A view: it owns nothing. */
typedef struct {
    const bws_judgment_t *all;
    size_t n, n_items, n_annotators;
} bws_judgments_t;

/* Judgments gathered by tuple. Tuples with the same items in any order are one. */
typedef struct {
    size_t n;
    uint32_t *starts;  /* n + 1 offsets into members */
    uint32_t *members; /* indexes of judgments */
} bws_groups_t;

bws_groups_t *bws_groups_new(const bws_judgments_t *judgments);
void bws_groups_destroy(bws_groups_t **self_p);

/* A simulated judge, who sees each item's true value plus normal noise with standard deviation
 * `noise` and picks the highest and the lowest. */
bws_judgment_t bws_simulate(const uint32_t *items, size_t size, const double *truth, double noise,
                            rng_t *rng);
