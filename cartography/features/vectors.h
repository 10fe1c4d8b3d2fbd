/* Dense vectors as they are stored and scanned: 16-bit integers and one scale for each row. */
#pragma once

#include "cartography/base/pack.h"

enum {
    VECTORS_MAX_DIM = 16384
};

typedef struct {
    size_t n;
    uint32_t dim;
    float *scales;
    int16_t *values; /* n x dim */
    size_t capacity;
} vectors_t;

/* From n x dim finite values. Each row is rounded on its own. */
vectors_t *vectors_new(const float *values, size_t n, uint32_t dim);
void vectors_destroy(vectors_t **self_p);
/* New vectors from the n at `which`. */
vectors_t *vectors_select(const vectors_t *self, const uint32_t *which, size_t n);
/* Adds row i of `from`, which has the same dim. vectors_new(NULL, 0, dim) starts a list. */
void vectors_add(vectors_t *self, const vectors_t *from, size_t i);
/* Adds all of them. */
void vectors_append(vectors_t *self, const vectors_t *from);
/* Writes row i's dim values. */
void vectors_get(const vectors_t *self, size_t i, float *out);

/* A u32 count, a u32 dim, a f32 scale for each row, then the i16 values. */
void vectors_pack(const vectors_t *self, GByteArray *out);
vectors_t *vectors_unpack(unpack_t *in);
