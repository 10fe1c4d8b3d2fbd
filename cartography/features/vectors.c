#include "cartography/features/vectors.h"

#include <math.h>

static void resize(vectors_t *self, size_t capacity)
{
    self->capacity = capacity;
    self->scales = g_renew(float, self->scales, capacity);
    self->values = g_renew(int16_t, self->values, capacity * self->dim + 1);
}

vectors_t *vectors_new(const float *values, size_t n, uint32_t dim)
{
    vectors_t *self = g_new(vectors_t, 1);
    *self = (vectors_t){.n = n, .dim = dim};
    resize(self, n + 1);
    for (size_t i = 0; i < n; i++) {
        const float *row = values + i * dim;
        float largest = 0;
        for (size_t j = 0; j < dim; j++)
            largest = MAX(largest, fabsf(row[j]));
        self->scales[i] = largest / INT16_MAX;
        double inverse = self->scales[i] > 0 ? INT16_MAX / (double)largest : 0;
        for (size_t j = 0; j < dim; j++)
            self->values[i * dim + j] = (int16_t)lrint(row[j] * inverse);
    }
    return self;
}

void vectors_destroy(vectors_t **self_p)
{
    if (!*self_p)
        return;
    g_free((*self_p)->scales);
    g_free((*self_p)->values);
    g_clear_pointer(self_p, g_free);
}

void vectors_add(vectors_t *self, const vectors_t *from, size_t i)
{
    if (self->n >= self->capacity)
        resize(self, 2 * self->n + 1);
    self->scales[self->n] = from->scales[i];
    memcpy(self->values + self->n++ * self->dim, from->values + i * self->dim,
           self->dim * sizeof *self->values);
}

vectors_t *vectors_select(const vectors_t *self, const uint32_t *which, size_t n)
{
    vectors_t *selected = vectors_new(NULL, 0, self->dim);
    resize(selected, n + 1);
    for (size_t i = 0; i < n; i++)
        vectors_add(selected, self, which[i]);
    return selected;
}

void vectors_append(vectors_t *self, const vectors_t *from)
{
    for (size_t i = 0; i < from->n; i++)
        vectors_add(self, from, i);
}

void vectors_get(const vectors_t *self, size_t i, float *restrict out)
{
    const int16_t *restrict row = self->values + i * self->dim;
    float scale = self->scales[i];
    size_t j = 0;
    /* In eights, which the compiler vectorizes. */
    for (; j + 8 <= self->dim; j += 8)
        for (size_t k = 0; k < 8; k++)
            out[j + k] = scale * (float)row[j + k];
    for (; j < self->dim; j++)
        out[j] = scale * (float)row[j];
}

void vectors_pack(const vectors_t *self, GByteArray *out)
{
    pack_u32(out, (uint32_t)self->n);
    pack_u32(out, self->dim);
    pack_array(out, self->scales, self->n, sizeof *self->scales);
    pack_array(out, self->values, self->n, self->dim * sizeof *self->values);
}

vectors_t *vectors_unpack(unpack_t *in)
{
    OWNED(vectors) *self = g_new0(vectors_t, 1);
    self->n = unpack_u32(in);
    self->dim = unpack_u32(in);
    unpack_require(in, self->dim > 0 && self->dim <= VECTORS_MAX_DIM);
    self->scales = unpack_array(in, self->n, sizeof *self->scales);
    self->values = unpack_array(in, self->n, self->dim * sizeof *self->values);
    for (size_t i = 0; self->scales && i < self->n; i++)
        unpack_require(in, isfinite(self->scales[i]));
    return in->failed ? NULL : g_steal_pointer(&self);
}
