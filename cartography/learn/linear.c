#include "cartography/learn/linear.h"

#include "cartography/kernels/kernels.h"
#include "cartography/learn/targets.h"

static linear_t *allocate(uint32_t width, uint32_t dense_dim, uint32_t sparse_dim)
{
    linear_t *self = g_new(linear_t, 1);
    *self = (linear_t){width, kernel_stride(width), dense_dim, sparse_dim, .n_slots = 1};
    self->slots = g_new0(uint32_t, sparse_dim + 1);
    self->dense_weights = g_new0(float, (size_t)dense_dim * self->stride + 1);
    self->bias = g_new0(float, self->stride);
    return self;
}

linear_t *linear_new(const rows_t *rows, uint32_t width)
{
    linear_t *self = allocate(width, rows->dense_dim, rows->sparse_dim);
    size_t n_entries = rows->starts[rows->n];
    self->columns = g_new0(uint32_t, MIN(n_entries, rows->sparse_dim) + 2);
    /* Without a branch, which would be mispredicted at every rare term. */
    g_autofree uint8_t *seen = g_new0(uint8_t, rows->sparse_dim + 1);
    uint32_t n_slots = 1;
    for (size_t e = 0; e < n_entries; e++) {
        uint32_t column = self->columns[n_slots] = rows->columns[e];
        n_slots += !seen[column];
        seen[column] = 1;
    }
    self->n_slots = n_slots;
    for (uint32_t slot = 1; slot < n_slots; slot++)
        self->slots[self->columns[slot]] = slot;
    self->sparse_weights = g_new0(float, (size_t)self->n_slots * self->stride);
    return self;
}

static void copy_outputs(float *to, const linear_t *copy, const float *from, const linear_t *self,
                         size_t n)
{
    for (size_t i = 0; i < n; i++)
        memcpy(to + i * copy->stride, from + i * self->stride, copy->width * sizeof *to);
}

linear_t *linear_narrow(const linear_t *self, uint32_t width)
{
    linear_t *copy = allocate(width, self->dense_dim, self->sparse_dim);
    copy->n_slots = self->n_slots;
    copy->columns = g_memdup2(self->columns, self->n_slots * sizeof *self->columns);
    copy->sparse_weights = g_new0(float, (size_t)self->n_slots * copy->stride);
    memcpy(copy->slots, self->slots, self->sparse_dim * sizeof *self->slots);
    copy_outputs(copy->sparse_weights, copy, self->sparse_weights, self, self->n_slots);
    copy_outputs(copy->dense_weights, copy, self->dense_weights, self, self->dense_dim);
    copy_outputs(copy->bias, copy, self->bias, self, 1);
    return copy;
}

linear_t *linear_copy(const linear_t *self)
{
    return linear_narrow(self, self->width);
}

void linear_destroy(linear_t **self_p)
{
    linear_t *self = *self_p;
    if (!self)
        return;
    g_free(self->slots);
    g_free(self->columns);
    g_free(self->sparse_weights);
    g_free(self->dense_weights);
    g_free(self->bias);
    g_clear_pointer(self_p, g_free);
}

slotted_t *slotted_new(const linear_t *model, const rows_t *rows)
{
    g_assert(rows->dense_dim == model->dense_dim && rows->sparse_dim == model->sparse_dim);
    size_t n_entries = rows->starts[rows->n];
    slotted_t *self = g_new(slotted_t, 1);
    *self = (slotted_t){rows, g_new(uint32_t, n_entries + 1), g_new(uint32_t, rows->dense_dim + 1)};
    for (size_t e = 0; e < n_entries; e++)
        self->sparse[e] = model->slots[rows->columns[e]];
    for (uint32_t j = 0; j < rows->dense_dim; j++)
        self->dense[j] = j;
    return self;
}

void slotted_destroy(slotted_t **self_p)
{
    if (!*self_p)
        return;
    g_free((*self_p)->sparse);
    g_free((*self_p)->dense);
    g_clear_pointer(self_p, g_free);
}

void linear_forward(const linear_t *self, const slotted_t *rows, size_t i, float *out)
{
    const kernels_t *kernel = kernels();
    row_t row = rows_get(rows->rows, i);
    memcpy(out, self->bias, self->stride * sizeof *out);
    kernel->gather(out, (matrix_t){self->sparse_weights, self->stride},
                   rows->sparse + rows->rows->starts[i], row.values, row.n_entries);
    kernel->gather(out, (matrix_t){self->dense_weights, self->stride}, rows->dense, row.dense,
                   self->dense_dim);
}

void linear_forward_all(const linear_t *self, const slotted_t *rows, float *outputs)
{
    g_autofree float *padded = g_new(float, self->stride);
    for (size_t i = 0; i < rows->rows->n; i++) {
        linear_forward(self, rows, i, padded);
        memcpy(outputs + i * self->width, padded, self->width * sizeof *outputs);
    }
}

void linear_apply(const linear_t *self, const rows_t *rows, float *outputs)
{
    OWNED(slotted) *slotted = slotted_new(self, rows);
    linear_forward_all(self, slotted, outputs);
}

/* Packed rows of weights have no padding. */
static void pack_weights(const linear_t *self, const float *rows, size_t n, GByteArray *out)
{
    if (self->width == self->stride)
        pack_array(out, rows, n, self->width * sizeof *rows);
    else
        for (size_t i = 0; i < n; i++)
            pack_array(out, rows + i * self->stride, self->width, sizeof *rows);
}

static void unpack_weights(const linear_t *self, float *rows, size_t n, unpack_t *in)
{
    for (size_t i = 0; i < n; i++)
        unpack_into(in, rows + i * self->stride, self->width * sizeof *rows);
}

void linear_pack(const linear_t *self, GByteArray *out)
{
    pack_u32(out, self->width);
    pack_u32(out, self->dense_dim);
    pack_u32(out, self->sparse_dim);
    pack_u32(out, self->n_slots - 1);
    pack_array(out, self->columns + 1, self->n_slots - 1, sizeof *self->columns);
    pack_weights(self, self->sparse_weights + self->stride, self->n_slots - 1, out);
    pack_weights(self, self->dense_weights, self->dense_dim, out);
    pack_weights(self, self->bias, 1, out);
}

linear_t *linear_unpack(unpack_t *in)
{
    uint32_t width = unpack_u32(in), dense_dim = unpack_u32(in), sparse_dim = unpack_u32(in);
    size_t n_columns = unpack_u32(in);
    if (!unpack_require(in, width > 0 && width <= TARGETS_MAX_WIDTH &&
                                sparse_dim <= ROWS_MAX_SPARSE_DIM && n_columns <= sparse_dim &&
                                (n_columns + dense_dim) * width * sizeof(float) <= in->left))
        return NULL;
    OWNED(linear) *self = allocate(width, dense_dim, sparse_dim);
    self->n_slots += (uint32_t)n_columns;
    self->columns = g_new0(uint32_t, self->n_slots);
    self->sparse_weights = g_new0(float, (size_t)self->n_slots * self->stride);
    unpack_into(in, self->columns + 1, n_columns * sizeof *self->columns);
    for (uint32_t slot = 1; slot < self->n_slots; slot++)
        if (unpack_require(in, self->columns[slot] < sparse_dim))
            self->slots[self->columns[slot]] = slot;
    unpack_weights(self, self->sparse_weights + self->stride, n_columns, in);
    unpack_weights(self, self->dense_weights, dense_dim, in);
    unpack_weights(self, self->bias, 1, in);
    return in->failed ? NULL : g_steal_pointer(&self);
}
