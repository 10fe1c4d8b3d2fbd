/* Products of small dense matrices. Sums run in a fixed order, so every CPU gives the same bits. */
#pragma once

#include "cartography/base/base.h"

enum {
    DENSE_LANES = 16
};

static inline size_t dense_stride(size_t columns)
{
    return (columns + DENSE_LANES - 1) / DENSE_LANES * DENSE_LANES;
}

/* Row after row, each padded with zeros to `stride` values. */
typedef struct {
    size_t rows, columns, stride;
    float *values;
} dense_t;

/* All zero. */
dense_t *dense_new(size_t rows, size_t columns);
void dense_destroy(dense_t **self_p);
void dense_zero(dense_t *self);
/* `out` has self's shape turned over. */
void dense_transpose(const dense_t *self, dense_t *out);

static inline float *dense_row(const dense_t *self, size_t i)
{
    return self->values + i * self->stride;
}

/* A view of n rows. */
static inline dense_t dense_slice(const dense_t *self, size_t first, size_t n)
{
    return (dense_t){n, self->columns, self->stride, dense_row(self, first)};
}

/* The left side of a product: element (i, k) is values[i * row_step + k * column_step]. */
typedef struct {
    const float *values;
    size_t row_step, column_step;
} factor_t;

static inline factor_t dense_plain(const dense_t *self)
{
    return (factor_t){self->values, self->stride, 1};
}

/* Reads the columns from `first` on as rows. */
static inline factor_t dense_turned(const dense_t *self, size_t first)
{
    return (factor_t){self->values + first, 1, self->stride};
}

/* out += scale * left * right, where left is out.rows x right.rows and right is as wide as out. */
void dense_multiply_add(dense_t out, float scale, factor_t left, dense_t right);
/* out -= scale * other for one padded row, and returns the sum of the squares of the result. */
float dense_deflate(float *out, float scale, const float *other, size_t columns);
/* Multiplies one padded row. */
void dense_scale(float *row, float scale, size_t columns);
