#include "sampler/store/vectors.h"

#include "proto/message.h"
#include "proto/params.h"
#include "sampler/store/rounds.h"
#include "sampler/store/shard.h"

#include <math.h>

enum {
    ROWS_PER_CALL = 512,
    BYTES_PER_CALL = 256 << 10,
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

static json_t *arguments(const vector_source_t *source)
{
    return json_pack("{s:s, s:s, s:i}", "uid", source->uid, "encoder", source->name, "shard_rows",
                     SHARD_ROWS);
}

json_t *store_read_encoder(const vector_source_t *source, err_t *err)
{
    return store_ask(source->store, "embedding_state", source->project, arguments(source), err);
}

static vectors_t *read_embedded_shard(const vector_source_t *source, size_t number, err_t *err)
{
    json_auto_t *encoder = store_read_encoder(source, err);
    OWNED(shard) *shard =
        encoder ? store_read_groups(source->store, source->project, number, err) : NULL;
    if (!shard)
        return NULL;
    g_autofree uint32_t *rows = g_new(uint32_t, shard->n + 1);
    g_autofree bool *is_found = g_new(bool, shard->n + 1);
    for (size_t i = 0; i < shard->n; i++)
        rows[i] = (uint32_t)(number * SHARD_ROWS + i);
    OWNED(vectors) *vectors = store_read_embeddings(
        source, rows, shard->n, (uint32_t)params_int(encoder, "dimension"), is_found, err);
    if (!vectors || vectors->n == shard->n)
        return g_steal_pointer(&vectors);
    err_set(err, ERR_NOT_FOUND, "shard %zu has no vectors yet", number);
    return NULL;
}

GBytes *store_read_shard_vectors(const vector_source_t *source, size_t shard, err_t *err)
{
    OWNED(vectors) *vectors = NULL;
    if (strcmp(source->name, IMPORTED_VECTORS) == 0) {
        shard_t *rows = store_read_shard(source->store, source->project, shard, true, err);
        vectors = compact(rows, rows ? (uint32_t)rows->dimension : 0, err);
    } else {
        vectors = read_embedded_shard(source, shard, err);
    }
    return vectors ? PACKED(vectors_pack, vectors) : NULL;
}

vectors_t *store_read_imported_vectors(const vector_source_t *source, const uint32_t *rows,
                                       size_t n, uint32_t dimension, err_t *err)
{
    return compact(store_read_rows(source->store, source->project, rows, n, true, err), dimension,
                   err);
}

/* So that a call moves about as many bytes with any encoder. */
static size_t rows_per_call(uint32_t dimension)
{
    return CLAMP(BYTES_PER_CALL / (sizeof(float) + dimension * sizeof(int16_t)), 1, ROWS_PER_CALL);
}

static int add_found(vectors_t *vectors, const store_reply_t *reply, size_t n, bool *is_found,
                     err_t *err)
{
    unpack_t flags = frames_unpack(reply->blobs, 0), in = frames_unpack(reply->blobs, 1);
    g_autofree int16_t *values = g_new0(int16_t, vectors->dim + 1);
    float scale = 0;
    unpack_require(&in, flags.left == n);
    for (size_t i = 0; i < n && !in.failed; i++) {
        if (!(is_found[i] = flags.next[i] != 0))
            continue;
        unpack_into(&in, &scale, sizeof scale);
        unpack_into(&in, values, vectors->dim * sizeof *values);
        unpack_require(&in, isfinite(scale));
        vectors_add(vectors, &(vectors_t){.dim = vectors->dim, .scales = &scale, .values = values},
                    0);
    }
    return unpack_finish(&in, "stored vectors", err);
}

vectors_t *store_read_embeddings(const vector_source_t *source, const uint32_t *rows, size_t n,
                                 uint32_t dimension, bool *is_found, err_t *err)
{
    json_auto_t *args = arguments(source);
    OWNED(vectors) *vectors = vectors_new(NULL, 0, dimension);
    for (size_t first = 0, most = rows_per_call(dimension); first < n; first += most) {
        size_t count = MIN(most, n - first);
        g_autoptr(GPtrArray) wanted = frames_new();
        g_ptr_array_add(wanted, g_bytes_new(rows + first, count * sizeof *rows));
        OWNED(store_reply) *reply = store_wait(
            source->store, &(store_call_t){"embedding_rows", source->project, args, wanted}, err);
        if (!reply || add_found(vectors, reply, count, is_found + first, err) < 0)
            return NULL;
    }
    return g_steal_pointer(&vectors);
}

int store_keep_embeddings(const vector_source_t *source, const char *identity, const uint32_t *rows,
                          const vectors_t *vectors, err_t *err)
{
    json_auto_t *args = arguments(source);
    json_object_update_new(
        args, json_pack("{s:s, s:i}", "identity", identity, "dimension", (int)vectors->dim));
    size_t first = 0, most = rows_per_call(vectors->dim);
    do {
        size_t count = MIN(most, vectors->n - first);
        GByteArray *bytes = g_byte_array_new();
        for (size_t i = first; i < first + count; i++) {
            pack_array(bytes, &vectors->scales[i], 1, sizeof(float));
            pack_array(bytes, vectors->values + i * vectors->dim, vectors->dim, sizeof(int16_t));
        }
        g_autoptr(GPtrArray) blobs = frames_new();
        g_ptr_array_add(blobs, g_bytes_new(count ? rows + first : NULL, count * sizeof *rows));
        g_ptr_array_add(blobs, g_byte_array_free_to_bytes(bytes));
        OWNED(store_reply) *reply = store_wait(
            source->store, &(store_call_t){"embedding_keep", source->project, args, blobs}, err);
        if (!reply)
            return -1;
        first += count;
    } while (first < vectors->n);
    return 0;
}
