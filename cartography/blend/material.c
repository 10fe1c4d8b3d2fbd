#include "cartography/blend/material.h"

#include <math.h>

enum {
    /* Terms times classes, past which a term that no labeled row has needs to be more common. */
    POOL_WEIGHTS = 3 << 20,
};

static GArray *gather_rows(const examples_t *labeled, const examples_t *pool)
{
    GArray *rows = g_array_new(false, false, sizeof(row_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < labeled->rows->n; i++) {
        row_t row = rows_get(labeled->rows, i);
        g_array_append_val(rows, row);
        g_hash_table_add(seen, &labeled->fingerprints[i]);
    }
    /* Fingerprints are hashes, so the first ones are a random sample. */
    g_autofree uint32_t *order = pool ? examples_order(pool) : NULL;
    for (size_t k = 0; pool && k < pool->rows->n; k++) {
        row_t row = rows_get(pool->rows, order[k]);
        if (g_hash_table_add(seen, &pool->fingerprints[order[k]]))
            g_array_append_val(rows, row);
    }
    return rows;
}

/* Gives each column's term, or UINT32_MAX, and makes self->sparse wide enough for them. */
static uint32_t *choose_terms(material_t *self, const row_t *rows, const examples_t *labeled)
{
    size_t n = self->n, dim = labeled->rows->sparse_dim, with_count[UINT8_MAX + 1] = {0};
    g_autofree uint8_t *counts = g_new0(uint8_t, dim + 1);
    for (size_t i = 0; i < n; i++) {
        for (size_t e = 0; e < rows[i].n_entries; e++) {
            uint8_t *count = &counts[rows[i].columns[e]];
            *count = i < labeled->rows->n ? UINT8_MAX : (uint8_t)MIN(*count + 1, UINT8_MAX);
        }
    }
    for (size_t column = 0; column < dim; column++)
        with_count[counts[column]]++;
    size_t fewest = UINT8_MAX, room = POOL_WEIGHTS / labeled->targets->width;
    while (fewest > 2 && with_count[fewest - 1] <= room)
        room -= with_count[--fewest];
    uint32_t *terms = g_new(uint32_t, dim + 1), n_terms = 0;
    self->columns = g_new(uint32_t, dim + 1);
    for (uint32_t column = 0; column < dim; column++) {
        self->columns[n_terms] = column;
        terms[column] = counts[column] >= fewest ? n_terms++ : UINT32_MAX;
    }
    self->sparse = rows_new(0, n_terms);
    return terms;
}

static float scale_for(double sum_of_squares, size_t n)
{
    return sum_of_squares > 1e-30 ? (float)sqrt((double)n / sum_of_squares) : 1;
}

static void fill_sparse(material_t *self, const row_t *rows, const examples_t *labeled)
{
    g_autofree uint32_t *terms = choose_terms(self, rows, labeled);
    rows_t *sparse = self->sparse;
    for (size_t i = 0; i < self->n; i++) {
        rows_add(sparse, rows[i]);
        size_t end = sparse->starts[i];
        for (size_t e = 0; e < rows[i].n_entries; e++) {
            sparse->columns[end] = terms[rows[i].columns[e]];
            sparse->values[end] = rows[i].values[e];
            end += sparse->columns[end] != UINT32_MAX;
        }
        sparse->starts[i + 1] = end;
    }
    double squares = 0;
    for (size_t e = 0; e < sparse->starts[self->n]; e++)
        squares += (double)sparse->values[e] * sparse->values[e];
    self->sparse_scale = scale_for(squares, self->n);
    for (size_t e = 0; e < sparse->starts[self->n]; e++)
        sparse->values[e] *= self->sparse_scale;
}

static void fill_dense(material_t *self, const row_t *rows, size_t dim)
{
    g_autofree double *mean = g_new0(double, dim + 1);
    for (size_t i = 0; i < self->n; i++)
        for (size_t j = 0; j < dim; j++)
            mean[j] += rows[i].dense[j] / (double)self->n;
    self->dense = dense_new(self->n, dim);
    double squares = 0;
    for (size_t i = 0; i < self->n; i++) {
        float *centered = dense_row(self->dense, i);
        for (size_t j = 0; j < dim; j++) {
            centered[j] = rows[i].dense[j] - (float)mean[j];
            squares += (double)centered[j] * centered[j];
        }
    }
    self->dense_scale = scale_for(squares, self->n);
    for (size_t i = 0; i < self->n; i++)
        dense_scale(dense_row(self->dense, i), self->dense_scale, dim);
    self->origin = g_new0(float, dense_stride(dim) + 1);
    for (size_t j = 0; j < dim; j++)
        self->origin[j] = -(float)mean[j] * self->dense_scale;
}

material_t *material_new(const examples_t *labeled, const examples_t *pool, size_t most_unlabeled)
{
    g_autoptr(GArray) gathered = gather_rows(labeled, pool);
    const row_t *rows = (const row_t *)(void *)gathered->data;
    material_t *self = g_new(material_t, 1);
    size_t unlabeled = gathered->len - labeled->rows->n, taken = MIN(unlabeled, most_unlabeled);
    *self = (material_t){.targets = labeled->targets,
                         .n = labeled->rows->n + taken,
                         .sampled = (double)taken / (double)MAX(unlabeled, 1)};
    fill_sparse(self, rows, labeled);
    fill_dense(self, rows, labeled->rows->dense_dim);
    return self;
}

void material_destroy(material_t **self_p)
{
    g_autofree material_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    rows_destroy(&self->sparse);
    dense_destroy(&self->dense);
    g_free(self->origin);
    g_free(self->columns);
}
