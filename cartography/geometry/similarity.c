#include "cartography/geometry/similarity.h"

#include "cartography/base/parallel.h"

#include <math.h>

enum {
    BLOCK = 32 /* queries in one task */
};

typedef struct {
    uint32_t row;
    float value;
} posting_t;

/* One column's postings. */
typedef struct {
    uint32_t column, start, count;
} run_t;

struct similarity {
    size_t n;
    dense_t *dense; /* dense_dim x n */
    /* An open hash table: far smaller than an array over all columns, so quicker to make. */
    run_t *runs;
    uint32_t mask;
    posting_t *postings;
};

float row_length(const rows_t *rows, size_t i)
{
    row_t row = rows_get(rows, i);
    double sum = 0;
    for (size_t d = 0; d < rows->dense_dim; d++)
        sum += (double)row.dense[d] * row.dense[d];
    for (size_t e = 0; e < row.n_entries; e++)
        sum += (double)row.values[e] * row.values[e];
    return (float)sqrt(sum);
}

static float inverse_length(const rows_t *rows, size_t i)
{
    float length = row_length(rows, i);
    return length > 1e-20f ? 1 / length : 0;
}

void rows_append(rows_t *self, const rows_t *more)
{
    for (size_t i = 0; i < more->n; i++)
        rows_add(self, rows_get(more, i));
}

/* The column's run, or the empty place where it would go. */
static run_t *find_run(const similarity_t *self, uint32_t column)
{
    uint32_t at = (column * 0x9e3779b1u) >> 12 & self->mask;
    while (self->runs[at].count && self->runs[at].column != column)
        at = (at + 1) & self->mask;
    return &self->runs[at];
}

static void file_sparse(similarity_t *self, const rows_t *rows, const float *scales)
{
    size_t entries = rows->starts[rows->n];
    self->mask = (1u << g_bit_storage(MIN(entries, rows->sparse_dim) * 5 / 4 + 1)) - 1;
    self->runs = g_new0(run_t, (size_t)self->mask + 1);
    self->postings = g_new(posting_t, entries + 1);
    g_autofree run_t **run_of = g_new(run_t *, entries);
    for (size_t e = 0; e < entries; e++) {
        run_of[e] = find_run(self, rows->columns[e]);
        run_of[e]->column = rows->columns[e];
        run_of[e]->count++;
    }
    uint32_t end = 0;
    for (size_t at = 0; at <= self->mask; at++)
        self->runs[at].start = end += self->runs[at].count;
    for (size_t i = rows->n; i-- > 0;)
        for (size_t e = rows->starts[i]; e < rows->starts[i + 1]; e++)
            self->postings[--run_of[e]->start] =
                (posting_t){(uint32_t)i, rows->values[e] * scales[i]};
}

similarity_t *similarity_new(const rows_t *rows)
{
    similarity_t *self = g_new0(similarity_t, 1);
    self->n = rows->n;
    self->dense = dense_new(rows->dense_dim, rows->n);
    g_autofree float *scales = g_new(float, rows->n);
    for (size_t i = 0; i < rows->n; i++) {
        scales[i] = inverse_length(rows, i);
        for (size_t d = 0; d < rows->dense_dim; d++)
            dense_row(self->dense, d)[i] = rows_get(rows, i).dense[d] * scales[i];
    }
    file_sparse(self, rows, scales);
    return self;
}

void similarity_destroy(similarity_t **self_p)
{
    g_autofree similarity_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    dense_destroy(&self->dense);
    g_free(self->runs);
    g_free(self->postings);
}

void similarity_fill(const similarity_t *self, const rows_t *queries, size_t first, dense_t out)
{
    dense_zero(&out);
    factor_t dense = {rows_get(queries, first).dense, queries->dense_dim, 1};
    dense_multiply_add(out, 1, dense, *self->dense);
    for (size_t q = 0; q < out.rows; q++) {
        row_t query = rows_get(queries, first + q);
        float *cosines = dense_row(&out, q);
        for (size_t e = 0; e < query.n_entries; e++) {
            const run_t *run = find_run(self, query.columns[e]);
            const posting_t *posting = self->postings + run->start, *end = posting + run->count;
            for (float value = query.values[e]; posting < end; posting++)
                cosines[posting->row] += value * posting->value;
        }
        dense_scale(cosines, inverse_length(queries, first + q), self->n);
    }
}

typedef struct {
    const similarity_t *self;
    const rows_t *queries;
    similarity_visit_fn *visit;
    void *context;
} sweep_t;

static void sweep_block(void *context, size_t block, unsigned lane G_GNUC_UNUSED)
{
    const sweep_t *sweep = context;
    size_t first = block * BLOCK, n = MIN(BLOCK, sweep->queries->n - first);
    OWNED(dense) *cosines = dense_new(n, sweep->self->n);
    similarity_fill(sweep->self, sweep->queries, first, *cosines);
    for (size_t q = 0; q < n; q++)
        sweep->visit(sweep->context, first + q, dense_row(cosines, q));
}

void similarity_each(const similarity_t *self, const rows_t *queries, similarity_visit_fn *visit,
                     void *context)
{
    sweep_t sweep = {self, queries, visit, context};
    parallel_for((queries->n + BLOCK - 1) / BLOCK, sweep_block, &sweep);
}

static void keep_row(void *context, size_t query, const float *cosines)
{
    dense_t *matrix = context;
    memcpy(dense_row(matrix, query), cosines, matrix->columns * sizeof *cosines);
}

dense_t *similarity_matrix(const similarity_t *self, const rows_t *queries)
{
    dense_t *matrix = dense_new(queries->n, self->n);
    similarity_each(self, queries, keep_row, matrix);
    return matrix;
}

size_t similarity_nearest(const float *cosines, size_t n, size_t k, uint32_t *nearest)
{
    size_t found = 0;
    for (size_t i = 0; i < n; i++) {
        if (found == k && cosines[i] <= cosines[nearest[k - 1]])
            continue;
        size_t at = found < k ? found++ : k - 1;
        for (; at > 0 && cosines[i] > cosines[nearest[at - 1]]; at--)
            nearest[at] = nearest[at - 1];
        nearest[at] = (uint32_t)i;
    }
    return found;
}
