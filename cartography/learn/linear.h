/* A linear model that stores weights only for the sparse columns it was trained on.
 * Once trained it is immutable, and threads may share it. */
#pragma once

#include "cartography/features/features.h"

typedef struct {
    uint32_t width;  /* outputs */
    uint32_t stride; /* width, rounded up for the kernels; the padding is zero */
    uint32_t dense_dim, sparse_dim;
    uint32_t n_slots;
    uint32_t *slots;       /* sparse_dim: each column's slot. Slot 0 is all zero: "not seen". */
    uint32_t *columns;     /* n_slots: each slot's column */
    float *sparse_weights; /* n_slots x stride */
    float *dense_weights;  /* dense_dim x stride */
    float *bias;           /* stride */
} linear_t;

/* All zero, with a slot for each column that occurs in `rows`. */
linear_t *linear_new(const rows_t *rows, uint32_t width);
linear_t *linear_copy(const linear_t *self);
/* A copy with only the first `width` outputs. */
linear_t *linear_narrow(const linear_t *self, uint32_t width);
void linear_destroy(linear_t **self_p);

/* Writes rows->n x width outputs. */
void linear_apply(const linear_t *self, const rows_t *rows, float *outputs);

/* Rows with their columns looked up once, for a model that reads them many times. */
typedef struct {
    const rows_t *rows;
    uint32_t *sparse; /* the slot of each entry */
    uint32_t *dense;  /* 0 to dense_dim - 1 */
} slotted_t;

slotted_t *slotted_new(const linear_t *model, const rows_t *rows);
void slotted_destroy(slotted_t **self_p);
/* Writes `stride` outputs for row i. */
void linear_forward(const linear_t *self, const slotted_t *rows, size_t i, float *out);
/* Writes n x width outputs. */
void linear_forward_all(const linear_t *self, const slotted_t *rows, float *outputs);

/* u32 width, dense_dim, sparse_dim and number of columns; the u32 columns; then `width` f32 for
 * each of those columns, for each dense column and for the bias. */
void linear_pack(const linear_t *self, GByteArray *out);
linear_t *linear_unpack(unpack_t *in);
