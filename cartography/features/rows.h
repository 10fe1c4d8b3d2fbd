/* A matrix with one row of features for each item. A row has a dense part, a sparse part or both.
 * Nothing here changes a const rows_t, so threads may share one. */
#pragma once

#include "cartography/base/pack.h"

enum {
    ROWS_MAX_DENSE_DIM = 1 << 16,
    ROWS_MAX_SPARSE_DIM = 1 << 24
};

typedef struct {
    size_t n;
    uint32_t dense_dim, sparse_dim; /* either may be 0 */
    float *dense;                   /* n x dense_dim */
    size_t *starts;                 /* n + 1 offsets into columns and values; never NULL */
    uint32_t *columns;              /* below sparse_dim; each once in a row, in no order */
    float *values;
    size_t row_capacity, entry_capacity;
} rows_t;

/* One row, borrowed. */
typedef struct {
    const float *dense;
    const uint32_t *columns;
    const float *values;
    size_t n_entries;
} row_t;

rows_t *rows_new(uint32_t dense_dim, uint32_t sparse_dim);
/* Copies n x dim values. */
rows_t *rows_from_dense(const float *values, size_t n, uint32_t dim);
void rows_destroy(rows_t **self_p);

void rows_add(rows_t *self, row_t row);
/* New rows from the n at `which`. */
rows_t *rows_select(const rows_t *self, const uint32_t *which, size_t n);

static inline row_t rows_get(const rows_t *self, size_t i)
{
    size_t start = self->starts[i];
    return (row_t){self->dense + i * self->dense_dim, self->columns + start, self->values + start,
                   self->starts[i + 1] - start};
}

/* u32 n, dense_dim and sparse_dim; a u32 entry count for each row; the f32 dense part; all u32
 * columns; all f32 values. */
void rows_pack(const rows_t *self, GByteArray *out);
/* NULL once `in` has failed. */
rows_t *rows_unpack(unpack_t *in);
