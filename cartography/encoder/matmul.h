/* The one matrix product that oneDNN does for us: a tile of rows times fixed weights. */
#pragma once

#include "cartography/base/base.h"

enum {
    /* Every product has this many rows. A library picks its order of sums by shape, so one shape
     * gives a row the same result whichever rows come with it. */
    TILE_ROWS = 128,
    MATMUL_ALIGNMENT = 64,
};

typedef enum {
    PRECISION_FLOAT32,
    PRECISION_INT8, /* uint8_t rows and int8_t weights */
} precision_t;

/* Threads may share one. Each product runs on its caller's thread alone. */
typedef struct matmul matmul_t;

/* Copies `weights` (n_out x n_in) into the layout that suits this CPU. */
matmul_t *matmul_new(const void *weights, size_t n_in, size_t n_out, precision_t precision,
                     err_t *err);
void matmul_destroy(matmul_t **self_p);

/* In bytes. */
size_t matmul_scratch_size(const matmul_t *self);
/* out (TILE_ROWS x n_out) = in (TILE_ROWS x n_in) times the transposed weights. */
void matmul_run(const matmul_t *self, const void *in, float *out, void *scratch);
