#include "cartography/geometry/dense.h"

#ifdef __x86_64__
#define KERNEL __attribute__((target_clones("avx2", "default")))
#else
#define KERNEL
#endif

typedef float lanes_t __attribute__((vector_size(32), aligned(4), may_alias));

enum {
    TILE_ROWS = 4
};

dense_t *dense_new(size_t rows, size_t columns)
{
    dense_t *self = g_new(dense_t, 1);
    size_t stride = dense_stride(columns);
    *self = (dense_t){rows, columns, stride, g_new0(float, MAX(1, rows * stride))};
    return self;
}

void dense_destroy(dense_t **self_p)
{
    g_autofree dense_t *self = g_steal_pointer(self_p);
    if (self)
        g_free(self->values);
}

void dense_zero(dense_t *self)
{
    memset(self->values, 0, self->rows * self->stride * sizeof *self->values);
}

void dense_transpose(const dense_t *self, dense_t *out)
{
    for (size_t first = 0; first < self->rows; first += DENSE_LANES)
        for (size_t j = 0; j < self->columns; j++)
            for (size_t i = first; i < MIN(first + DENSE_LANES, self->rows); i++)
                dense_row(out, j)[i] = dense_row(self, i)[j];
}

/* `height` is a constant at each call, so that the sums stay in registers. */
static inline __attribute__((always_inline)) void add_tile(const dense_t *out, size_t row,
                                                           size_t column, int height, float scale,
                                                           factor_t left, const dense_t *right)
{
    lanes_t sums[TILE_ROWS][2] = {0};
    for (size_t k = 0; k < right->rows; k++) {
        const lanes_t *b = (const lanes_t *)(dense_row(right, k) + column);
#pragma GCC unroll 4
        for (int i = 0; i < height; i++) {
            float a = left.values[(row + (size_t)i) * left.row_step + k * left.column_step];
            sums[i][0] += a * b[0];
            sums[i][1] += a * b[1];
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < height; i++) {
        lanes_t *target = (lanes_t *)(dense_row(out, row + (size_t)i) + column);
        target[0] += scale * sums[i][0];
        target[1] += scale * sums[i][1];
    }
}

KERNEL static void multiply_add(dense_t out, float scale, factor_t left, dense_t right)
{
    for (size_t column = 0; column < out.columns; column += DENSE_LANES) {
        size_t row = 0;
        for (; row + TILE_ROWS <= out.rows; row += TILE_ROWS)
            add_tile(&out, row, column, TILE_ROWS, scale, left, &right);
        for (; row < out.rows; row++)
            add_tile(&out, row, column, 1, scale, left, &right);
    }
}

void dense_multiply_add(dense_t out, float scale, factor_t left, dense_t right)
{
    /* A few rows of `right` at a time, so that they stay in the cache. */
    const size_t depth = 64;
    for (size_t k = 0; k < right.rows; k += depth) {
        factor_t part = {left.values + k * left.column_step, left.row_step, left.column_step};
        multiply_add(out, scale, part, dense_slice(&right, k, MIN(depth, right.rows - k)));
    }
}

KERNEL static float deflate(lanes_t *out, float scale, const lanes_t *other, size_t n)
{
    lanes_t even = {0}, odd = {0};
    for (size_t i = 0; i < n; i += 2) {
        out[i] -= scale * other[i];
        out[i + 1] -= scale * other[i + 1];
        even += out[i] * out[i];
        odd += out[i + 1] * out[i + 1];
    }
    float sum = 0;
    for (int lane = 0; lane < DENSE_LANES / 2; lane++)
        sum += even[lane] + odd[lane];
    return sum;
}

float dense_deflate(float *out, float scale, const float *other, size_t columns)
{
    return deflate((lanes_t *)out, scale, (const lanes_t *)other,
                   2 * dense_stride(columns) / DENSE_LANES);
}

void dense_scale(float *row, float scale, size_t columns)
{
    for (size_t i = 0; i < dense_stride(columns); i += DENSE_LANES / 2)
        *(lanes_t *)(row + i) *= scale;
}
