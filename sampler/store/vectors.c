#include "sampler/store/vectors.h"

#include "proto/message.h"
#include "sampler/store/shard.h"

enum {
    ROWS_PER_CALL = 512
};

static vectors_t *compact(shard_t *shard, uint32_t dimension, err_t *err)
{
    OWNED(shard) *owned = shard;
    if (shard && shard->n > 0 && !shard->vectors)
        err_set(err, ERR_CONFLICT, "some items were imported without vectors");
    else if (shard)
        return vectors_new(shard->vectors, shard->n, dimension);
    return NULL;
}

static store_reply_t *ask(const vector_source_t *source, const char *function, size_t shard,
                          const GPtrArray *blobs, err_t *err)
{
    json_auto_t *args =
        json_pack("{s:s, s:s, s:I, s:i}", "uid", source->uid, "encoder", source->name, "shard",
                  (json_int_t)shard, "shard_rows", SHARD_ROWS);
    return store_wait(source->store, &(store_call_t){function, source->project, args, blobs}, err);
}

GBytes *store_read_shard_vectors(const vector_source_t *source, size_t shard, err_t *err)
{
    if (strcmp(source->name, IMPORTED_VECTORS) == 0) {
        shard_t *rows = store_read_shard(source->store, source->project, shard, true, err);
        OWNED(vectors) *vectors = compact(rows, rows ? (uint32_t)rows->dimension : 0, err);
        return vectors ? PACKED(vectors_pack, vectors) : NULL;
    }
    OWNED(store_reply) *reply = ask(source, "embedding_shard", shard, NULL, err);
    return reply ? g_bytes_ref(reply->blobs->pdata[0]) : NULL;
}

static void append_blob(GByteArray *out, GBytes *blob)
{
    pack_array(out, g_bytes_get_data(blob, NULL), g_bytes_get_size(blob), 1);
}

vectors_t *store_read_row_vectors(const vector_source_t *source, const uint32_t *rows, size_t n,
                                  uint32_t dimension, err_t *err)
{
    if (strcmp(source->name, IMPORTED_VECTORS) == 0)
        return compact(store_read_rows(source->store, source->project, rows, n, true, err),
                       dimension, err);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    g_autoptr(GByteArray) values = g_byte_array_new();
    pack_u32(packed, (uint32_t)n);
    pack_u32(packed, dimension);
    for (size_t first = 0; first < n; first += ROWS_PER_CALL) {
        g_autoptr(GPtrArray) wanted = frames_new();
        g_ptr_array_add(wanted,
                        g_bytes_new(rows + first, MIN(ROWS_PER_CALL, n - first) * sizeof *rows));
        OWNED(store_reply) *reply = ask(source, "embedding_rows", 0, wanted, err);
        if (!reply)
            return NULL;
        append_blob(packed, reply->blobs->pdata[0]);
        append_blob(values, reply->blobs->pdata[1]);
    }
    pack_array(packed, values->data, values->len, 1);
    unpack_t in = unpack_start(packed->data, packed->len);
    OWNED(vectors) *vectors = vectors_unpack(&in);
    return unpack_finish(&in, "stored vectors", err) < 0 ? NULL : g_steal_pointer(&vectors);
}
