/* The texts that are most like one, by the cosine of the features that the project's rounds use.
 * Blocks. */
#pragma once

#include "sampler/editing/sieve.h"

typedef struct {
    uint32_t row, group;
    float cosine;
} neighbor_t;

/* Up to `most` of the selection, as neighbor_t, the nearest first. They are near the item "like" of
 * the parameters, which is not among them, or else near their "like_text". */
GArray *likeness_find(const errand_t *errand, const sieve_t *sieve, const json_t *params,
                      size_t most, err_t *err);
