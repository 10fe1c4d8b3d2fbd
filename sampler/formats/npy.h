/* NumPy's .npy files of shape (rows, columns). */
#pragma once

#include "cartography/base/base.h"

#include <stdio.h>

typedef struct {
    size_t n_rows, n_columns;
    float *values; /* row after row, all finite; may be taken with g_steal_pointer */
} npy_t;

/* Takes 16, 32 and 64-bit floats in C or Fortran order, gzipped or not. "-" is stdin. */
npy_t *npy_read(const char *path, err_t *err);
/* The same from memory; `name` is for messages. */
npy_t *npy_parse(const char *name, GBytes *content, err_t *err);
void npy_destroy(npy_t **self_p);

/* Writes float32, atomically. "-" is stdout. */
int npy_write(const char *path, const float *values, size_t n_rows, size_t n_columns, err_t *err);
