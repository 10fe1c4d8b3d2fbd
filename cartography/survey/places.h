/* Where texts lie in a pool: their direction along its few main axes, as in latent semantic
 * analysis. Two short texts of one kind may share no word, and still lie close together here. */
#pragma once

#include "cartography/geometry/dense.h"
#include "cartography/learn/linear.h"

enum {
    PLACE_AXES = DENSE_LANES
};

typedef struct {
    linear_t *axes;
    float middle[PLACE_AXES];
} places_t;

/* Finds the axes of `basis`, which has at least one row. Sets `*own` to its rows' places. */
places_t *places_new(const rows_t *basis, uint64_t seed, dense_t **own);
void places_destroy(places_t **self_p);

/* A row of unit length for each of `rows`. */
dense_t *places_of(const places_t *self, const rows_t *rows);

static inline float place_dot(const float *a, const float *b)
{
    float sum = 0;
    for (size_t k = 0; k < PLACE_AXES; k++)
        sum += a[k] * b[k];
    return sum;
}

/* Scales a place to unit length, unless it is zero. */
void place_normalize(float *place);
/* The rows with their places as further dense columns. */
rows_t *places_join(const rows_t *rows, const float *places);
