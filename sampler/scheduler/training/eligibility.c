#include "sampler/scheduler/training/eligibility.h"

#include "sampler/formats/read/where.h"
#include "sampler/store/rounds.h"

enum {
    SHARD_BYTES = SHARD_ROWS / 8
};

struct eligibility {
    json_t *where;
    GArray *bits; /* of uint8_t */
    /* Where a group's first row fails the filter and a later one passes. */
    GHashTable *row_of_group, *group_of_row;
};

static eligibility_t *eligibility_new(json_t *where)
{
    eligibility_t *self = g_new(eligibility_t, 1);
    *self = (eligibility_t){json_incref(where), g_array_new(FALSE, TRUE, 1),
                            g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return self;
}

void eligibility_destroy(eligibility_t **self_p)
{
    eligibility_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->where);
    g_array_unref(self->bits);
    g_hash_table_unref(self->row_of_group);
    g_hash_table_unref(self->group_of_row);
    g_free(self);
}

static uint32_t translate(GHashTable *table, uint32_t key)
{
    void *value;
    bool found = g_hash_table_lookup_extended(table, GUINT_TO_POINTER(key), NULL, &value);
    return found ? GPOINTER_TO_UINT(value) : key;
}

static void admit(eligibility_t *self, uint32_t row, uint32_t group)
{
    uint8_t *bits = (uint8_t *)self->bits->data;
    if (row != group) {
        uint32_t chosen = translate(self->row_of_group, group);
        if (chosen > row || bits[chosen / 8] >> chosen % 8 & 1)
            return;
        g_hash_table_insert(self->row_of_group, GUINT_TO_POINTER(group), GUINT_TO_POINTER(row));
        g_hash_table_insert(self->group_of_row, GUINT_TO_POINTER(row), GUINT_TO_POINTER(group));
    }
    bits[row / 8] |= (uint8_t)(1 << row % 8);
}

/* Without a filter, the texts need not leave Redis. */
static int add_shard(eligibility_t *self, store_t *store, const char *project,
                     const where_t *filter, err_t *err)
{
    uint32_t first = self->bits->len * 8;
    OWNED(shard) *shard = filter ? store_read_shard(store, project, first / SHARD_ROWS, false, err)
                                 : store_read_groups(store, project, first / SHARD_ROWS, err);
    if (!shard)
        return -1;
    g_array_set_size(self->bits, self->bits->len + SHARD_BYTES);
    for (uint32_t i = 0; i < shard->n; i++) {
        uint32_t group = shard_group(shard, first / SHARD_ROWS, i);
        if (group != ROW_REMOVED &&
            (!filter || where_matches(filter, strings_get(shard->metadata, i))))
            admit(self, first + i, group);
    }
    return 0;
}

int eligibility_update(eligibility_t **self_p, store_t *store, const char *project, size_t n_shards,
                       json_t *where, const progress_t *progress, err_t *err)
{
    where = json_array_size(where) ? where : NULL;
    OWNED(where) *filter = NULL;
    if (where && !(filter = where_new(where, err)))
        return -1;
    if (*self_p && (*self_p)->where != where && !json_equal((*self_p)->where, where))
        eligibility_destroy(self_p);
    eligibility_t *self = *self_p = *self_p ? *self_p : eligibility_new(where);
    for (size_t number = self->bits->len / SHARD_BYTES; number < n_shards; number++) {
        progress_report(progress, "filtering", number, n_shards);
        if (add_shard(self, store, project, filter, err) < 0)
            return -1;
    }
    return 0;
}

static void exclude(const eligibility_t *self, uint8_t *bits, const uint32_t *groups, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        uint32_t row = translate(self->row_of_group, groups[i]);
        if (row / 8 < self->bits->len)
            bits[row / 8] &= (uint8_t) ~(1 << row % 8);
    }
}

GBytes *eligibility_bits(const eligibility_t *self, const labels_t *labels)
{
    uint8_t *bits = g_memdup2(self->bits->data, self->bits->len);
    exclude(self, bits, labels->groups, labels->n);
    exclude(self, bits, labels->tied, labels->n_tied);
    exclude(self, bits, labels->skipped, labels->n_skipped);
    return g_bytes_new_take(bits, self->bits->len);
}

uint32_t eligibility_group(const eligibility_t *self, uint32_t row)
{
    return translate(self->group_of_row, row);
}
