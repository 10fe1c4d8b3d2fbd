#include "cartography/features/rows.h"

/* The arrays are never NULL, so that an empty row can point into them. */
static void reserve(rows_t *self, size_t n_rows, size_t n_entries)
{
    if (n_rows >= self->row_capacity) {
        self->row_capacity = MAX(n_rows + 1, 2 * self->row_capacity);
        self->starts = g_renew(size_t, self->starts, self->row_capacity);
        self->dense = g_renew(float, self->dense, self->row_capacity * self->dense_dim + 1);
    }
    if (n_entries >= self->entry_capacity) {
        self->entry_capacity = MAX(n_entries + 1, 2 * self->entry_capacity);
        self->columns = g_renew(uint32_t, self->columns, self->entry_capacity);
        self->values = g_renew(float, self->values, self->entry_capacity);
    }
}

rows_t *rows_new(uint32_t dense_dim, uint32_t sparse_dim)
{
    rows_t *self = g_new(rows_t, 1);
    *self = (rows_t){.dense_dim = dense_dim, .sparse_dim = sparse_dim};
    reserve(self, 0, 0);
    self->starts[0] = 0;
    return self;
}

rows_t *rows_from_dense(const float *values, size_t n, uint32_t dim)
{
    rows_t *self = rows_new(dim, 0);
    reserve(self, n, 0);
    for (size_t i = 0; i < n; i++)
        rows_add(self, (row_t){.dense = values + i * dim});
    return self;
}

void rows_destroy(rows_t **self_p)
{
    rows_t *self = *self_p;
    if (!self)
        return;
    g_free(self->dense);
    g_free(self->starts);
    g_free(self->columns);
    g_free(self->values);
    g_clear_pointer(self_p, g_free);
}

void rows_add(rows_t *self, row_t row)
{
    size_t start = self->starts[self->n];
    reserve(self, self->n + 1, start + row.n_entries);
    if (row.dense)
        memcpy(self->dense + self->n * self->dense_dim, row.dense, self->dense_dim * sizeof(float));
    if (row.n_entries) {
        memcpy(self->columns + start, row.columns, row.n_entries * sizeof *row.columns);
        memcpy(self->values + start, row.values, row.n_entries * sizeof *row.values);
    }
    self->starts[++self->n] = start + row.n_entries;
}

rows_t *rows_select(const rows_t *self, const uint32_t *which, size_t n)
{
    size_t n_entries = 0;
    for (size_t i = 0; i < n; i++)
        n_entries += rows_get(self, which[i]).n_entries;
    rows_t *selected = rows_new(self->dense_dim, self->sparse_dim);
    reserve(selected, n, n_entries);
    for (size_t i = 0; i < n; i++)
        rows_add(selected, rows_get(self, which[i]));
    return selected;
}

void rows_pack(const rows_t *self, GByteArray *out)
{
    pack_u32(out, (uint32_t)self->n);
    pack_u32(out, self->dense_dim);
    pack_u32(out, self->sparse_dim);
    for (size_t i = 0; i < self->n; i++)
        pack_u32(out, (uint32_t)rows_get(self, i).n_entries);
    pack_array(out, self->dense, self->n, self->dense_dim * sizeof(float));
    pack_array(out, self->columns, self->starts[self->n], sizeof *self->columns);
    pack_array(out, self->values, self->starts[self->n], sizeof *self->values);
}

rows_t *rows_unpack(unpack_t *in)
{
    OWNED(rows) *self = g_new0(rows_t, 1);
    self->n = unpack_u32(in);
    self->dense_dim = unpack_u32(in);
    self->sparse_dim = unpack_u32(in);
    unpack_require(in, self->dense_dim <= ROWS_MAX_DENSE_DIM &&
                           self->sparse_dim <= ROWS_MAX_SPARSE_DIM);
    g_autofree uint32_t *lengths = unpack_array(in, self->n, sizeof *lengths);
    if (!lengths)
        return NULL;
    self->starts = g_new0(size_t, self->n + 1);
    for (size_t i = 0; i < self->n; i++)
        self->starts[i + 1] = self->starts[i] + lengths[i];
    self->row_capacity = self->n;
    self->entry_capacity = self->starts[self->n];
    self->dense = unpack_array(in, self->n, self->dense_dim * sizeof(float));
    self->columns = unpack_array(in, self->entry_capacity, sizeof *self->columns);
    self->values = unpack_array(in, self->entry_capacity, sizeof *self->values);
    for (size_t e = 0; self->columns && e < self->entry_capacity; e++)
        in->failed |= self->columns[e] >= self->sparse_dim;
    return in->failed ? NULL : g_steal_pointer(&self);
}
