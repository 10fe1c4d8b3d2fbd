#include "cartography/base/rng.h"

#include <math.h>

rng_t rng_seeded(uint64_t seed, const char *purpose)
{
    uint64_t state = rng_mix(seed, 0);
    for (const char *c = purpose; *c; c++)
        state = rng_mix(state, (unsigned char)*c);
    return (rng_t){state};
}

uint64_t rng_next(rng_t *self)
{
    self->state += 0x9e3779b97f4a7c15u;
    return rng_mix(self->state, 0);
}

size_t rng_below(rng_t *self, size_t bound)
{
    return (size_t)(((unsigned __int128)rng_next(self) * bound) >> 64);
}

double rng_uniform(rng_t *self)
{
    return (double)(rng_next(self) >> 11) * 0x1p-53;
}

double rng_normal(rng_t *self)
{
    double radius = sqrt(-2 * log(1 - rng_uniform(self)));
    return radius * cos(2 * G_PI * rng_uniform(self));
}

void rng_shuffle(rng_t *self, uint32_t *values, size_t n)
{
    for (size_t i = n; i > 1; i--) {
        size_t j = rng_below(self, i);
        uint32_t last = values[i - 1];
        values[i - 1] = values[j];
        values[j] = last;
    }
}

uint32_t *rng_permutation(rng_t *self, size_t n)
{
    uint32_t *order = g_new(uint32_t, n);
    for (size_t i = 0; i < n; i++)
        order[i] = (uint32_t)i;
    rng_shuffle(self, order, n);
    return order;
}

size_t rng_weighted(rng_t *self, const double *weights, size_t n)
{
    double total = 0;
    size_t highest = 0;
    for (size_t i = 0; i < n; i++) {
        total += MAX(0, weights[i]);
        highest = weights[i] > weights[highest] ? i : highest;
    }
    double left = total * rng_uniform(self);
    for (size_t i = 0; i < n; i++) {
        left -= MAX(0, weights[i]);
        if (left < 0)
            return i;
    }
    return highest;
}
