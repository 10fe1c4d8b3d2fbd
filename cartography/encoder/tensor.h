/* A view of a model's weights as they lie in its file. */
#pragma once

#include "cartography/base/base.h"

typedef enum {
    TENSOR_F32,
    TENSOR_F16,
    TENSOR_BF16,
} tensor_type_t;

/* Row-major. A vector is one row. The bytes are borrowed and need no alignment. */
typedef struct {
    const uint8_t *bytes;
    tensor_type_t type;
    size_t rows, columns;
} tensor_t;

size_t tensor_type_size(tensor_type_t type);
/* Writes n_rows x columns floats. */
void tensor_read(const tensor_t *self, size_t first_row, size_t n_rows, float *out);
/* All of it. Caller frees. */
float *tensor_copy(const tensor_t *self);
