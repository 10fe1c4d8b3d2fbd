#include "cartography/features/pool.h"

#include "cartography/base/parallel.h"

enum {
    SHARD_BYTES = 1 << 20,
    MIN_SHARD_ROWS = 256
};

pool_t *pool_new(void)
{
    pool_t *self = g_new0(pool_t, 1);
    self->first_rows = g_new0(size_t, 1);
    return self;
}

void pool_destroy(pool_t **self_p)
{
    pool_t *self = *self_p;
    if (!self)
        return;
    for (size_t s = 0; s < self->n_shards; s++)
        features_destroy(&self->shards[s]);
    g_free(self->shards);
    g_free(self->first_rows);
    space_destroy(&self->space);
    g_clear_pointer(self_p, g_free);
}

void pool_add(pool_t *self, features_t *shard)
{
    self->shards = g_renew(features_t *, self->shards, self->n_shards + 1);
    self->first_rows = g_renew(size_t, self->first_rows, self->n_shards + 2);
    self->shards[self->n_shards++] = shard;
    self->first_rows[self->n_shards] = self->n += shard->n;
}

typedef struct {
    features_t *const *shards;
    doc_counts_t **counts; /* one for each lane */
} counting_t;

static void count_shard(void *context, size_t s, unsigned lane)
{
    counting_t *counting = context;
    if (!counting->counts[lane])
        counting->counts[lane] = doc_counts_new();
    features_count(counting->shards[s], counting->counts[lane]);
}

void shards_count(features_t *const *shards, size_t n, doc_counts_t *total)
{
    unsigned lanes = parallel_threads();
    g_autofree doc_counts_t **counts = g_new0(doc_counts_t *, lanes);
    counts[0] = total;
    parallel_for(n, count_shard, &(counting_t){shards, counts});
    for (unsigned lane = 1; lane < lanes; lane++) {
        if (counts[lane])
            doc_counts_merge(total, counts[lane]);
        doc_counts_destroy(&counts[lane]);
    }
}

static void prepare_shard(void *context, size_t s, unsigned lane G_GNUC_UNUSED)
{
    pool_t *self = context;
    features_prepare(self->shards[s], self->space);
}

void pool_finish(pool_t *self, sparse_kind_t sparse, uint32_t dense_dim)
{
    OWNED(doc_counts) *counts = sparse == SPARSE_NGRAMS ? doc_counts_new() : NULL;
    if (counts)
        shards_count(self->shards, self->n_shards, counts);
    pool_use_space(self, space_new(sparse, counts, dense_dim));
}

void pool_use_space(pool_t *self, space_t *space)
{
    space_destroy(&self->space);
    self->space = space;
    parallel_for(self->n_shards, prepare_shard, self);
}

typedef struct {
    pool_t *pool;
    const strings_t *texts;
    const vectors_t *vectors;
    sparse_kind_t sparse;
} featurizing_t;

static void featurize_shard(void *context, size_t s, unsigned lane G_GNUC_UNUSED)
{
    featurizing_t *job = context;
    size_t first = job->pool->first_rows[s], n = job->pool->first_rows[s + 1] - first;
    g_autofree uint32_t *which = g_new(uint32_t, n);
    for (size_t i = 0; i < n; i++)
        which[i] = (uint32_t)(first + i);
    OWNED(strings) *texts = strings_select(job->texts, which, n);
    features_t *shard = job->pool->shards[s] = features_new(texts, job->sparse);
    if (job->vectors)
        shard->vectors = vectors_select(job->vectors, which, n);
}

pool_t *pool_featurize(const strings_t *texts, const vectors_t *vectors, sparse_kind_t sparse)
{
    size_t most_rows = CLAMP(texts->n / parallel_threads() + 1, MIN_SHARD_ROWS, SHARD_ROWS);
    g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(size_t));
    size_t first = 0;
    g_array_append_val(cuts, first);
    for (size_t end = 1; end <= texts->n; end++) {
        if (end == texts->n || end - first == most_rows ||
            texts->starts[end] - texts->starts[first] >= SHARD_BYTES) {
            g_array_append_val(cuts, end);
            first = end;
        }
    }
    pool_t *self = g_new0(pool_t, 1);
    self->n = texts->n;
    self->n_shards = cuts->len - 1;
    self->shards = g_new0(features_t *, self->n_shards);
    self->first_rows = g_array_steal(cuts, NULL);
    parallel_for(self->n_shards, featurize_shard, &(featurizing_t){self, texts, vectors, sparse});
    return self;
}

pool_t *pool_from_texts(const strings_t *texts, const vectors_t *vectors, sparse_kind_t sparse)
{
    pool_t *self = pool_featurize(texts, vectors, sparse);
    pool_finish(self, sparse, vectors ? vectors->dim : 0);
    return self;
}

size_t pool_shard_of(const pool_t *self, size_t row)
{
    size_t low = 0, high = self->n_shards;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (self->first_rows[middle] <= row)
            low = middle;
        else
            high = middle;
    }
    return low;
}

rows_t *pool_rows(const pool_t *self, const uint32_t *which, size_t n)
{
    rows_t *rows = space_rows(self->space);
    g_autofree uint32_t *run = g_new(uint32_t, n);
    for (size_t i = 0; i < n;) {
        size_t s = pool_shard_of(self, which ? which[i] : i), length = 0;
        for (; i < n; i++) {
            size_t row = which ? which[i] : i;
            if (row < self->first_rows[s] || row >= self->first_rows[s + 1])
                break;
            run[length++] = (uint32_t)(row - self->first_rows[s]);
        }
        g_assert(length > 0);
        features_expand(self->shards[s], self->space, run, length, rows);
    }
    return rows;
}
