#include "cartography/geometry/clusters.h"

#include "cartography/geometry/similarity.h"

enum {
    ITERATIONS = 3
};

/* k-means++: each center is drawn in proportion to its distance from those before. */
static void seed_clusters(clusters_t *self, const rows_t *rows, rng_t *rng)
{
    OWNED(similarity) *similarity = similarity_new(rows);
    OWNED(dense) *cosines = dense_new(1, rows->n);
    g_autofree double *distances = g_new(double, rows->n);
    for (size_t c = 0, center = rng_below(rng, rows->n); c < self->k; c++) {
        similarity_fill(similarity, rows, center, *cosines);
        for (size_t i = 0; i < rows->n; i++) {
            double distance = MAX(0, 1 - cosines->values[i]);
            if (c == 0 || distance < distances[i])
                distances[i] = distance, self->of_row[i] = (uint32_t)c;
        }
        center = rng_weighted(rng, distances, rows->n);
    }
}

static void list_members(clusters_t *self, size_t n)
{
    memset(self->starts, 0, (self->k + 1) * sizeof *self->starts);
    for (size_t i = 0; i < n; i++)
        self->starts[self->of_row[i]]++;
    for (size_t c = 1; c <= self->k; c++)
        self->starts[c] += self->starts[c - 1];
    for (size_t i = n; i-- > 0;)
        self->members[--self->starts[self->of_row[i]]] = (uint32_t)i;
}

/* The sum of each cluster's rows. */
static rows_t *add_up(const clusters_t *self, const rows_t *rows)
{
    rows_t *centers = rows_new(rows->dense_dim, rows->sparse_dim);
    size_t entries = rows->starts[rows->n];
    g_autofree uint32_t *places = g_new0(uint32_t, rows->sparse_dim); /* from 1; 0 for none */
    g_autofree uint32_t *columns = g_new(uint32_t, entries + 1);
    g_autofree float *values = g_new0(float, entries + 1);
    for (size_t c = 0; c < self->k; c++) {
        g_autofree float *dense = g_new0(float, rows->dense_dim + 1);
        uint32_t used = 0;
        for (size_t at = self->starts[c]; at < self->starts[c + 1]; at++) {
            row_t row = rows_get(rows, self->members[at]);
            for (size_t d = 0; d < rows->dense_dim; d++)
                dense[d] += row.dense[d];
            for (size_t e = 0; e < row.n_entries; e++) {
                if (!places[row.columns[e]]) {
                    columns[used] = row.columns[e];
                    places[row.columns[e]] = ++used;
                }
                values[places[row.columns[e]] - 1] += row.values[e];
            }
        }
        rows_add(centers, (row_t){dense, columns, values, used});
        for (size_t e = 0; e < used; e++)
            places[columns[e]] = 0, values[e] = 0;
    }
    return centers;
}

static void assign(void *context, size_t row, const float *cosines)
{
    const clusters_t *self = context;
    similarity_nearest(cosines, self->k, 1, &self->of_row[row]);
}

clusters_t *clusters_new(const rows_t *rows, size_t k, rng_t *rng)
{
    clusters_t *self = g_new(clusters_t, 1);
    *self =
        (clusters_t){k, g_new0(uint32_t, rows->n), g_new(uint32_t, rows->n), g_new(size_t, k + 1)};
    seed_clusters(self, rows, rng);
    list_members(self, rows->n);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        OWNED(rows) *centers = add_up(self, rows);
        OWNED(similarity) *similarity = similarity_new(centers);
        similarity_each(similarity, rows, assign, self);
        list_members(self, rows->n);
    }
    return self;
}

void clusters_destroy(clusters_t **self_p)
{
    g_autofree clusters_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->of_row);
    g_free(self->members);
    g_free(self->starts);
}
