/* A transformer's linear layer, in float32 or int8. */
#pragma once

#include "cartography/encoder/matmul.h"
#include "cartography/encoder/tensor.h"

/* The parameters of a linear layer (n_out x n_in, and n_out) or of a layer norm. */
typedef struct {
    tensor_t weight, bias;
} affine_t;

/* Threads may share one. */
typedef struct projection projection_t;

/* One layer whose outputs are those of n equally shaped parts, side by side. Copies them. */
projection_t *projection_new(const affine_t *parts, size_t n, precision_t precision, err_t *err);
void projection_destroy(projection_t **self_p);

/* In bytes, to be aligned to MATMUL_ALIGNMENT. */
size_t projection_scratch_size(const projection_t *self);
/* in: TILE_ROWS x n_in. out: TILE_ROWS x n_out. */
void projection_apply(const projection_t *self, const float *in, float *out, void *scratch);
