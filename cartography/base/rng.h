/* Seeded random numbers (SplitMix64). The sequence is part of what a seed means: do not change. */
#pragma once

#include "cartography/base/base.h"

typedef struct {
    uint64_t state;
} rng_t;

/* A well-mixed function of two numbers, for draws that must not depend on their order. */
static inline uint64_t rng_mix(uint64_t a, uint64_t b)
{
    uint64_t z = a + (b + 1) * 0x9e3779b97f4a7c15u;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
    return z ^ (z >> 31);
}

/* Each purpose, such as "shuffle", gets an unrelated stream from one seed. */
rng_t rng_seeded(uint64_t seed, const char *purpose);
uint64_t rng_next(rng_t *self);
/* Uniform in [0, bound). */
size_t rng_below(rng_t *self, size_t bound);
/* Uniform in [0, 1). */
double rng_uniform(rng_t *self);
double rng_normal(rng_t *self);
void rng_shuffle(rng_t *self, uint32_t *values, size_t n);
/* 0 to n - 1 in random order. Caller frees. */
uint32_t *rng_permutation(rng_t *self, size_t n);
/* One of n > 0 positions, in proportion to the positive weights. Without any, the highest. */
size_t rng_weighted(rng_t *self, const double *weights, size_t n);
