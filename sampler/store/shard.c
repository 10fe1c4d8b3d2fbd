/* A stored shard is a u32 count n, n + 1 u32 offsets from its start, and n records. A record is an
 * id, a text and the metadata, each ended by a NUL. So Lua reads one row with two GETRANGEs. */
#include "sampler/store/shard.h"

#include "proto/message.h"
#include "proto/params.h"

enum {
    ROWS_PER_CALL = 1024
};

static shard_t *shard_new(void)
{
    shard_t *self = g_new(shard_t, 1);
    *self = (shard_t){.ids = strings_new(), .texts = strings_new(), .metadata = strings_new()};
    return self;
}

void shard_destroy(shard_t **self_p)
{
    shard_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    strings_destroy(&self->ids);
    strings_destroy(&self->texts);
    strings_destroy(&self->metadata);
    g_free(self->groups);
    g_free(self->vectors);
    g_free(self);
}

GBytes *shard_pack(const strings_t *ids, const strings_t *texts, const strings_t *metadata)
{
    const strings_t *columns[] = {ids, texts, metadata};
    size_t n = ids->n, at = 4 * (n + 2);
    uint32_t *head = g_malloc(at + ids->starts[n] + texts->starts[n] + metadata->starts[n]);
    head[0] = (uint32_t)n;
    for (size_t i = 0; i < n; i++) {
        head[i + 1] = (uint32_t)at;
        for (size_t c = 0; c < G_N_ELEMENTS(columns); c++) {
            size_t size = strings_length(columns[c], i) + 1;
            memcpy((char *)head + at, strings_get(columns[c], i), size);
            at += size;
        }
    }
    head[n + 1] = (uint32_t)at;
    return g_bytes_new_take(head, at);
}

/* Adds n records, which must fill the bytes exactly. */
static bool add_records(shard_t *self, const char *bytes, size_t size, size_t n)
{
    strings_t *columns[] = {self->ids, self->texts, self->metadata};
    for (size_t i = 0; i < 3 * n; i++) {
        const char *end = size ? memchr(bytes, '\0', size) : NULL;
        if (!end)
            return false;
        strings_add_bytes(columns[i % 3], bytes, (size_t)(end - bytes));
        size -= (size_t)(end - bytes) + 1;
        bytes = end + 1;
    }
    self->n += n;
    return size == 0;
}

static shard_t *damaged(err_t *err)
{
    err_set(err, ERR_INPUT, "damaged shard");
    return NULL;
}

shard_t *shard_unpack(GBytes *rows, GBytes *groups, GBytes *vectors, err_t *err)
{
    size_t size, groups_size = g_bytes_get_size(groups), vectors_size = g_bytes_get_size(vectors);
    const char *bytes = g_bytes_get_data(rows, &size);
    unpack_t in = unpack_start(bytes, size);
    size_t n = unpack_u32(&in), start = 4 * (n + 2);
    OWNED(shard) *self = shard_new();
    if (n == 0 || n > SHARD_ROWS || start > size || (groups_size && groups_size != 4 * n) ||
        vectors_size % (4 * n) != 0 || !add_records(self, bytes + start, size - start, n))
        return damaged(err);
    self->groups = g_memdup2(g_bytes_get_data(groups, NULL), groups_size);
    self->vectors = g_memdup2(g_bytes_get_data(vectors, NULL), vectors_size);
    self->dimension = vectors_size / (4 * n);
    return g_steal_pointer(&self);
}

int store_read_pool(store_t *store, const char *project, pool_info_t *info, err_t *err)
{
    json_auto_t *pool = store_ask(store, "pool", project, NULL, err);
    if (!pool)
        return -1;
    *info = (pool_info_t){
        .n_shards = (size_t)params_int(pool, "shards"),
        .n_items = (size_t)params_int(pool, "items"),
        .n_groups = (size_t)params_int(pool, "groups"),
        .n_removed = (size_t)params_int(pool, "removed"),
        .dimension = (size_t)params_int(pool, "dimension"),
        .sparse_pairs = params_flag(pool, "sparse_pairs"),
    };
    g_strlcpy(info->uid, params_string(pool, "uid"), sizeof info->uid);
    return 0;
}

shard_t *store_read_shard(store_t *store, const char *project, size_t number, bool with_vectors,
                          err_t *err)
{
    json_auto_t *args =
        json_pack("{s:I, s:b}", "shard", (json_int_t)number, "vectors", with_vectors);
    OWNED(store_reply) *reply = store_wait(store, &(store_call_t){"shard", project, args}, err);
    if (!reply)
        return NULL;
    GBytes **blobs = (GBytes **)reply->blobs->pdata;
    return shard_unpack(blobs[0], blobs[1], blobs[2], err);
}

shard_t *store_read_rows(store_t *store, const char *project, const uint32_t *rows, size_t n,
                         bool with_vectors, err_t *err)
{
    json_auto_t *args = json_pack("{s:b}", "vectors", with_vectors);
    OWNED(shard) *self = shard_new();
    while (self->n < n) {
        size_t first = self->n, size, vectors_size;
        g_autoptr(GPtrArray) wanted = frames_new();
        g_ptr_array_add(wanted, g_bytes_new(rows + first, 4 * MIN(n - first, ROWS_PER_CALL)));
        OWNED(store_reply) *reply =
            store_wait(store, &(store_call_t){"rows", project, args, wanted}, err);
        if (!reply)
            return NULL;
        size_t count = (size_t)params_int(reply->result, "rows");
        const char *records = g_bytes_get_data(reply->blobs->pdata[0], &size);
        const void *vectors = g_bytes_get_data(reply->blobs->pdata[1], &vectors_size);
        if (!add_records(self, records, size, count))
            return damaged(err);
        if (vectors_size == 0)
            continue;
        if (!self->vectors) {
            self->dimension = vectors_size / (4 * count);
            self->vectors = g_new(float, n * self->dimension);
        }
        memcpy(self->vectors + first * self->dimension, vectors, vectors_size);
    }
    return g_steal_pointer(&self);
}
