#include "cartography/learn/examples.h"

#include <stdlib.h>

examples_t *examples_from_texts(const space_t *space, const strings_t *texts,
                                const vectors_t *vectors, targets_t *targets)
{
    OWNED(pool) *pool = pool_featurize(texts, vectors, space->sparse);
    pool_use_space(pool, space_copy(space));
    return examples_from_pool(pool, NULL, pool->n, targets);
}

examples_t *examples_from_pool(const pool_t *pool, const uint32_t *which, size_t n,
                               targets_t *targets)
{
    examples_t *self = g_new(examples_t, 1);
    *self = (examples_t){pool_rows(pool, which, n), g_new(uint64_t, n), targets, NULL};
    for (size_t i = 0; i < n; i++) {
        size_t row = which ? which[i] : i, s = pool_shard_of(pool, row);
        self->fingerprints[i] = pool->shards[s]->fingerprints[row - pool->first_rows[s]];
    }
    return self;
}

examples_t *examples_select(const examples_t *self, const uint32_t *which, size_t n)
{
    examples_t *selected = g_new(examples_t, 1);
    *selected = (examples_t){
        .rows = rows_select(self->rows, which, n),
        .fingerprints = g_new(uint64_t, n),
        .targets = self->targets ? targets_select(self->targets, which, n) : NULL,
        .texts = self->texts ? strings_select(self->texts, which, n) : NULL,
    };
    for (size_t i = 0; i < n; i++)
        selected->fingerprints[i] = self->fingerprints[which[i]];
    return selected;
}

void examples_append(examples_t *self, const examples_t *other)
{
    size_t n = self->rows->n;
    targets_destroy(&self->targets);
    if (!other->texts)
        strings_destroy(&self->texts);
    self->fingerprints = g_renew(uint64_t, self->fingerprints, n + other->rows->n);
    for (size_t i = 0; i < other->rows->n; i++) {
        rows_add(self->rows, rows_get(other->rows, i));
        self->fingerprints[n + i] = other->fingerprints[i];
        if (self->texts && other->texts)
            strings_add_bytes(self->texts, strings_get(other->texts, i),
                              strings_length(other->texts, i));
    }
}

void examples_destroy(examples_t **self_p)
{
    examples_t *self = *self_p;
    if (!self)
        return;
    rows_destroy(&self->rows);
    g_free(self->fingerprints);
    targets_destroy(&self->targets);
    strings_destroy(&self->texts);
    g_clear_pointer(self_p, g_free);
}

static int compare_fingerprints(const void *a, const void *b, void *context)
{
    const uint64_t *fingerprints = context;
    uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    if (fingerprints[i] != fingerprints[j])
        return fingerprints[i] < fingerprints[j] ? -1 : 1;
    return (i > j) - (i < j);
}

uint32_t *examples_order(const examples_t *self)
{
    uint32_t *order = g_new(uint32_t, self->rows->n + 1);
    for (size_t i = 0; i < self->rows->n; i++)
        order[i] = (uint32_t)i;
    qsort_r(order, self->rows->n, sizeof *order, compare_fingerprints, self->fingerprints);
    return order;
}

void examples_pack(const examples_t *self, GByteArray *out)
{
    rows_pack(self->rows, out);
    pack_array(out, self->fingerprints, self->rows->n, sizeof *self->fingerprints);
    pack_u32(out, self->targets != NULL);
    if (self->targets)
        targets_pack(self->targets, out);
    pack_u32(out, self->texts != NULL);
    if (self->texts)
        strings_pack(self->texts, out);
}

examples_t *examples_unpack(unpack_t *in)
{
    OWNED(examples) *self = g_new0(examples_t, 1);
    self->rows = rows_unpack(in);
    if (!self->rows)
        return NULL;
    size_t n = self->rows->n;
    self->fingerprints = unpack_array(in, n, sizeof *self->fingerprints);
    self->targets = unpack_u32(in) ? targets_unpack(in) : NULL;
    self->texts = unpack_u32(in) ? strings_unpack(in) : NULL;
    unpack_require(in, (!self->targets || self->targets->n == n) &&
                           (!self->texts || self->texts->n == n));
    return in->failed ? NULL : g_steal_pointer(&self);
}
