#include "sampler/scheduler/training/embedding.h"

#include "proto/params.h"
#include "sampler/scheduler/training/recent_vectors.h"
#include "sampler/store/rounds.h"
#include "sampler/store/shard.h"
#include "sampler/store/vectors.h"

#include <string.h>

enum {
    PIECE_ROWS = 128, /* of a job, so that other projects' rounds never wait for long */
    /* A slab is divided over the workers, and is then kept. It takes some seconds on one. */
    SLAB_ROWS = 2048,
    SLAB_BYTES = 256 << 10,
    BYTES_READ = 1024, /* about what an encoder reads of a long text */
    MOST_TEXT_BYTES = 64 << 20,
    URGENT_SHARDS = 4, /* of a pool that is embedded whole */
};

static vector_source_t source_of(const embedding_t *self)
{
    return (vector_source_t){.store = self->errand->workshop->store,
                             .project = self->errand->project,
                             .uid = self->notes->uid,
                             .name = self->encoder};
}

/* The reply has "identity" and "dimension", and the packed vectors. */
static message_t *run_embed_job(const errand_t *errand, const char *encoder, const strings_t *texts,
                                err_t *err)
{
    g_auto(job_request_t) request =
        errand_request(errand, "embed", json_pack("{s:s}", "encoder", encoder));
    g_ptr_array_add(request.inputs, PACKED(strings_pack, texts));
    return dispatcher_run(errand->workshop->dispatcher, &request, err);
}

vectors_t *embedding_of_texts(const errand_t *errand, const char *encoder, const strings_t *texts,
                              uint32_t dimension, err_t *err)
{
    OWNED(message) *reply = run_embed_job(errand, encoder, texts, err);
    OWNED(vectors) *vectors = reply ? UNPACKED(vectors, reply->frames, 0, err) : NULL;
    if (vectors && vectors->n != texts->n)
        err_set(err, ERR_INPUT, "the embed job gave vectors of the wrong shape");
    else if (vectors && vectors->dim != dimension)
        err_set(err, ERR_CONFLICT, "the encoder is no longer the one that embedded the pool");
    else
        return g_steal_pointer(&vectors);
    return NULL;
}

int embedding_open(embedding_t *self, err_t *err)
{
    vector_source_t source = source_of(self);
    json_auto_t *known = store_read_encoder(&source, err);
    if (!known || (self->dimension = (uint32_t)params_int(known, "dimension")) > 0)
        return known ? 0 : -1;
    progress_report(self->errand->progress, "opening the encoder", 0, 0);
    OWNED(strings) *texts = strings_of((const char *[]){"a", NULL});
    OWNED(message) *reply = run_embed_job(self->errand, self->encoder, texts, err);
    OWNED(vectors) *one = reply ? UNPACKED(vectors, reply->frames, 0, err) : NULL;
    if (!one)
        return -1;
    const char *identity = params_string(message_result(reply), "identity");
    if (!identity || one->dim != params_int(message_result(reply), "dimension"))
        return err_set(err, ERR_INPUT, "the embed job gave vectors of the wrong shape");
    self->dimension = one->dim;
    return store_keep_embeddings(&source, identity, NULL, &(vectors_t){.dim = one->dim}, err);
}

/* One call's rows, on their way. */
typedef struct {
    const embedding_t *embedding;
    const uint32_t *rows;
    bool last;
    vectors_t *vectors; /* one for each row, which is written once it is known */
    recent_vectors_t *recent;
    json_t *encoder; /* as the store knows it; NULL until that is needed */
    bool tells_progress;
    bool gives_way; /* to other work, as there are many more to come */
} order_t;

static void copy_vector(vectors_t *to, size_t i, const vectors_t *from, size_t j)
{
    to->scales[i] = from->scales[j];
    memcpy(to->values + i * to->dim, from->values + j * to->dim, to->dim * sizeof *to->values);
}

/* Here and below, `places` are among the order's rows. Caller frees. */
static uint32_t *rows_at(const order_t *self, const uint32_t *places, size_t n)
{
    uint32_t *rows = g_new(uint32_t, n + 1);
    for (size_t i = 0; i < n; i++)
        rows[i] = self->rows[places[i]];
    return rows;
}

static const char *identity_of(order_t *self, err_t *err)
{
    vector_source_t source = source_of(self->embedding);
    if (!self->encoder && !(self->encoder = store_read_encoder(&source, err)))
        return NULL;
    return params_string(self->encoder, "identity") ?: "";
}

static int keep(order_t *self, const uint32_t *places, size_t n, err_t *err)
{
    g_autofree uint32_t *rows = rows_at(self, places, n);
    if (self->last && n > 0) {
        vector_source_t source = source_of(self->embedding);
        OWNED(vectors) *vectors = vectors_select(self->vectors, places, n);
        const char *identity = identity_of(self, err);
        if (!identity || store_keep_embeddings(&source, identity, rows, vectors, err) < 0)
            return -1;
    }
    for (size_t i = 0; i < n; i++)
        recent_vectors_put(self->recent, rows[i], self->vectors, places[i],
                           self->last ? VECTOR_STORED : VECTOR_IN_MEMORY);
    return 0;
}

/* Leaves in `missing` the places that the store cannot fill either. */
static int look_in_store(order_t *self, GArray *missing, err_t *err)
{
    uint32_t *places = (uint32_t *)(void *)missing->data;
    g_autofree uint32_t *rows = rows_at(self, places, missing->len);
    g_autofree bool *is_found = g_new(bool, missing->len + 1);
    vector_source_t source = source_of(self->embedding);
    OWNED(vectors) *found =
        store_read_embeddings(&source, rows, missing->len, self->vectors->dim, is_found, err);
    if (!found)
        return -1;
    unsigned n_left = 0;
    for (size_t i = 0, next = 0; i < missing->len; i++) {
        if (!is_found[i]) {
            places[n_left++] = places[i];
            continue;
        }
        copy_vector(self->vectors, places[i], found, next);
        recent_vectors_put(self->recent, rows[i], found, next++, VECTOR_STORED);
    }
    g_array_set_size(missing, n_left);
    return 0;
}

typedef struct {
    order_t *order;
    const char *identity;
    const uint32_t *places;
    size_t n;
} slab_t;

static int take_piece(void *context, const message_t *reply, const GArray *units, err_t *err)
{
    const slab_t *slab = context;
    vectors_t *all = slab->order->vectors;
    if (g_strcmp0(slab->identity, params_string(message_result(reply), "identity")) != 0)
        return err_set(
            err, ERR_CONFLICT,
            "%s: it is no longer the model that made the stored vectors: give it a new name",
            slab->order->embedding->encoder);
    size_t first = (size_t)g_array_index(units, uint32_t, 0) * PIECE_ROWS;
    OWNED(vectors) *piece = UNPACKED(vectors, reply->frames, 0, err);
    if (!piece)
        return -1;
    if (piece->dim != all->dim || piece->n != MIN(PIECE_ROWS, slab->n - first))
        return err_set(err, ERR_INPUT, "the embed job gave vectors of the wrong shape");
    for (size_t i = 0; i < piece->n; i++)
        copy_vector(all, slab->places[first + i], piece, i);
    return 0;
}

/* The texts of the first of the places. */
static strings_t *read_slab(const order_t *self, const uint32_t *places, size_t most, err_t *err)
{
    const errand_t *errand = self->embedding->errand;
    OWNED(strings) *texts = strings_new();
    for (size_t effort = 0; texts->n < MIN(most, SLAB_ROWS) && effort < SLAB_BYTES;) {
        size_t n = MIN(most - texts->n, PIECE_ROWS);
        g_autofree uint32_t *rows = rows_at(self, places + texts->n, n);
        OWNED(shard) *read =
            store_read_rows(errand->workshop->store, errand->project, rows, n, false, err);
        if (!read)
            return NULL;
        for (size_t i = 0; i < n; i++) {
            if (texts->n > 0 &&
                texts->starts[texts->n] + strings_length(read->texts, i) > MOST_TEXT_BYTES)
                return g_steal_pointer(&texts);
            strings_add(texts, strings_get(read->texts, i));
            effort += MIN(strings_length(read->texts, i), BYTES_READ);
        }
    }
    return g_steal_pointer(&texts);
}

/* Returns how many of the places it has filled, or -1. */
static ptrdiff_t embed_slab(order_t *self, const uint32_t *places, size_t most, err_t *err)
{
    const embedding_t *embedding = self->embedding;
    const char *identity = identity_of(self, err);
    OWNED(strings) *texts = identity ? read_slab(self, places, most, err) : NULL;
    if (!texts)
        return -1;
    g_auto(job_request_t) request =
        errand_request(embedding->errand, "embed",
                       json_pack("{s:s, s:i}", "encoder", embedding->encoder, "piece", PIECE_ROWS));
    request.progress = NULL;
    request.background = self->gives_way;
    g_ptr_array_add(request.inputs, PACKED(strings_pack, texts));
    slab_t slab = {.order = self, .identity = identity, .places = places, .n = texts->n};
    spread_t spread = {.n_units = (texts->n + PIECE_ROWS - 1) / PIECE_ROWS,
                       .most_fresh = 1,
                       .collect = take_piece,
                       .context = &slab};
    if (dispatcher_spread(embedding->errand->workshop->dispatcher, &request, &spread, err) < 0 ||
        keep(self, places, texts->n, err) < 0)
        return -1;
    return (ptrdiff_t)texts->n;
}

static int embed_missing(order_t *self, const GArray *missing, err_t *err)
{
    const errand_t *errand = self->embedding->errand;
    patience_t *patience = errand->patience;
    size_t n = self->vectors->n, known = n - missing->len;
    for (size_t done = 0; done < missing->len;) {
        if (self->tells_progress)
            progress_report(errand->progress, "embedding", known + done, n);
        if (patience && patience->has_worked && g_get_monotonic_time() > patience->until) {
            patience->ran_out = true;
            patience->done = (double)(known + done) / (double)n;
            return err_set(err, ERR_UNAVAILABLE, "the encoder is still at work");
        }
        ptrdiff_t count =
            embed_slab(self, &g_array_index(missing, uint32_t, done), missing->len - done, err);
        if (count < 0)
            return -1;
        done += (size_t)count;
        if (patience)
            patience->has_worked = true;
    }
    return 0;
}

static vectors_t *fill_order(order_t order, size_t n, err_t *err)
{
    const embedding_t *embedding = order.embedding;
    g_autofree float *zeros = g_new0(float, embedding->dimension + 1);
    OWNED(vectors) *zero = vectors_new(zeros, 1, embedding->dimension);
    g_autofree uint32_t *first = g_new0(uint32_t, n + 1);
    OWNED(vectors) *vectors = order.vectors = vectors_select(zero, first, n);
    OWNED(recent_vectors) *recent = order.recent =
        recent_vectors_of(embedding->notes, embedding->encoder, embedding->dimension);
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) unstored = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < n; i++) {
        vector_home_t home = recent_vectors_get(recent, order.rows[i], vectors, i);
        if (home == VECTOR_ABSENT)
            g_array_append_val(missing, i);
        else if (home == VECTOR_IN_MEMORY && order.last)
            g_array_append_val(unstored, i);
    }
    bool failed = keep(&order, (uint32_t *)(void *)unstored->data, unstored->len, err) < 0 ||
                  look_in_store(&order, missing, err) < 0 ||
                  embed_missing(&order, missing, err) < 0;
    json_decref(order.encoder);
    return failed ? NULL : g_steal_pointer(&vectors);
}

vectors_t *embedding_of_rows(const embedding_t *self, const uint32_t *rows, size_t n, bool last,
                             err_t *err)
{
    order_t order = {.embedding = self, .rows = rows, .last = last, .tells_progress = true};
    return fill_order(order, n, err);
}

static int complete_shard(const embedding_t *self, size_t number, err_t *err)
{
    const errand_t *errand = self->errand;
    OWNED(shard) *shard = store_read_groups(errand->workshop->store, errand->project, number, err);
    if (!shard)
        return -1;
    g_autofree uint32_t *rows = g_new(uint32_t, shard->n + 1);
    for (size_t i = 0; i < shard->n; i++)
        rows[i] = (uint32_t)(number * SHARD_ROWS + i);
    order_t order = {
        .embedding = self, .rows = rows, .last = true, .gives_way = number >= URGENT_SHARDS};
    OWNED(vectors) *vectors = fill_order(order, shard->n, err);
    return vectors ? 0 : -1;
}

int embedding_complete(const embedding_t *self, size_t n_shards, err_t *err)
{
    const errand_t *errand = self->errand;
    size_t *known = pool_notes_recall(self->notes, "embedded shards", self->encoder);
    size_t number = known ? *known : 0;
    if (known)
        g_atomic_rc_box_release(known);
    for (; number < n_shards; number++) {
        progress_report(errand->progress, "embedding the pool", number, n_shards);
        if (errand->canceled && g_atomic_int_get(errand->canceled))
            return err_set(err, ERR_CANCELED, "canceled");
        if (complete_shard(self, number, err) < 0) {
            if (errand->patience)
                errand->patience->done =
                    ((double)number + errand->patience->done) / (double)n_shards;
            return -1;
        }
        size_t done = number + 1, *memo = g_atomic_rc_box_dup(sizeof done, &done);
        pool_notes_keep(self->notes, "embedded shards", self->encoder, memo, NULL);
        g_atomic_rc_box_release(memo);
    }
    return 0;
}
