#include "cartography/survey/places.h"

#include "cartography/base/rng.h"
#include "cartography/kernels/kernels.h"

#include <math.h>

enum {
    ITERATIONS = 2 /* of the power method. The axes need only span the main ones. */
};

void place_normalize(float *place)
{
    float length = sqrtf(place_dot(place, place));
    dense_scale(place, isnormal(length) ? 1 / length : 0, PLACE_AXES);
}

/* Gram-Schmidt on the columns. One that the earlier ones span becomes zero. */
static void orthonormalize(dense_t *coordinates)
{
    size_t n = coordinates->rows;
    OWNED(dense) *columns = dense_new(PLACE_AXES, n);
    dense_transpose(coordinates, columns);
    for (size_t k = 0; k < PLACE_AXES; k++) {
        float *column = dense_row(columns, k);
        float before = kernels()->dot(column, column, n), left = before;
        for (size_t earlier = 0; earlier < k; earlier++) {
            const float *other = dense_row(columns, earlier);
            left = dense_deflate(column, kernels()->dot(column, other, n), other, n);
        }
        dense_scale(column, isnormal(left) && left > 1e-10f * before ? 1 / sqrtf(left) : 0, n);
    }
    dense_transpose(columns, coordinates);
}

/* Each axis becomes the sum of the rows, weighted by their coordinates on it. */
static void sum_rows(linear_t *axes, const slotted_t *slotted, const dense_t *coordinates)
{
    const rows_t *rows = slotted->rows;
    matrix_t sparse = {axes->sparse_weights, PLACE_AXES}, dense = {axes->dense_weights, PLACE_AXES};
    memset(sparse.rows, 0, sizeof(float) * PLACE_AXES * axes->n_slots);
    memset(dense.rows, 0, sizeof(float) * PLACE_AXES * axes->dense_dim);
    for (size_t i = 0; i < rows->n; i++) {
        row_t row = rows_get(rows, i);
        const float *weights = dense_row(coordinates, i);
        kernels()->scatter(sparse, weights, slotted->sparse + rows->starts[i], row.values,
                           row.n_entries);
        kernels()->scatter(dense, weights, slotted->dense, row.dense, axes->dense_dim);
    }
}

static void normalize_all(dense_t *places)
{
    for (size_t i = 0; i < places->rows; i++)
        place_normalize(dense_row(places, i));
}

/* What all texts have in common would otherwise make them all alike. */
static void center(const places_t *self, dense_t *places)
{
    for (size_t i = 0; i < places->rows; i++)
        dense_deflate(dense_row(places, i), 1, self->middle, PLACE_AXES);
    normalize_all(places);
}

places_t *places_new(const rows_t *basis, uint64_t seed, dense_t **own)
{
    places_t *self = g_new0(places_t, 1);
    self->axes = linear_new(basis, PLACE_AXES);
    OWNED(slotted) *slotted = slotted_new(self->axes, basis);
    dense_t *coordinates = *own = dense_new(basis->n, PLACE_AXES);
    rng_t rng = rng_seeded(seed, "places");
    for (size_t i = 0; i < basis->n * PLACE_AXES; i++)
        coordinates->values[i] = (float)(rng_uniform(&rng) - 0.5);
    for (int iteration = 0; iteration <= ITERATIONS; iteration++) {
        orthonormalize(coordinates);
        sum_rows(self->axes, slotted, coordinates);
        linear_forward_all(self->axes, slotted, coordinates->values);
    }
    normalize_all(coordinates);
    for (size_t i = 0; i < basis->n; i++)
        dense_deflate(self->middle, -1 / (float)basis->n, dense_row(coordinates, i), PLACE_AXES);
    center(self, coordinates);
    return self;
}

void places_destroy(places_t **self_p)
{
    g_autofree places_t *self = g_steal_pointer(self_p);
    if (self)
        linear_destroy(&self->axes);
}

dense_t *places_of(const places_t *self, const rows_t *rows)
{
    dense_t *places = dense_new(rows->n, PLACE_AXES);
    linear_apply(self->axes, rows, places->values);
    normalize_all(places);
    center(self, places);
    return places;
}

rows_t *places_join(const rows_t *rows, const float *places)
{
    rows_t *joined = rows_new(rows->dense_dim + PLACE_AXES, rows->sparse_dim);
    g_autofree float *dense = g_new(float, joined->dense_dim);
    for (size_t i = 0; i < rows->n; i++) {
        row_t row = rows_get(rows, i);
        memcpy(dense, places + i * PLACE_AXES, PLACE_AXES * sizeof *dense);
        if (rows->dense_dim)
            memcpy(dense + PLACE_AXES, row.dense, rows->dense_dim * sizeof *dense);
        row.dense = dense;
        rows_add(joined, row);
    }
    return joined;
}
