#include "sampler/scheduler/training/embedding.h"

#include "proto/log.h"
#include "proto/params.h"

enum {
    PIECE_ROWS = 128,
    BRIEF_WAIT_US = 2 * 1000 * 1000,
    POLL_US = 50 * 1000,
};

typedef struct {
    workshop_t *workshop;
    char *project, *uid, *encoder;
    json_t *identity; /* of the vectors in `pieces` */
    vectors_t *pieces[SHARD_ROWS / PIECE_ROWS];
} embedding_t;

static void drop_pieces(embedding_t *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(self->pieces); i++)
        vectors_destroy(&self->pieces[i]);
    g_clear_pointer(&self->identity, json_decref);
}

static void embedding_free(void *data)
{
    embedding_t *self = data;
    drop_pieces(self);
    g_free(self->project);
    g_free(self->uid);
    g_free(self->encoder);
    g_free(self);
}

/* Takes the reference to `args`, and gives the state. */
static json_t *advance(const embedding_t *self, json_t *args, GBytes *shard, err_t *err)
{
    json_auto_t *owned = args;
    json_object_update_new(args, json_pack("{s:s, s:s, s:s}", "uid", self->uid, "encoder",
                                           self->encoder, "owner", g_get_host_name()));
    g_autoptr(GPtrArray) blobs = g_ptr_array_new();
    if (shard)
        g_ptr_array_add(blobs, shard);
    OWNED(store_reply) *reply =
        store_wait(self->workshop->store,
                   &(store_call_t){"embedding_advance", self->project, args, blobs}, err);
    return reply ? g_steal_pointer(&reply->result) : NULL;
}

static int keep_piece(void *context, const message_t *reply, const GArray *units, err_t *err)
{
    embedding_t *self = context;
    if (!self->identity)
        self->identity = json_incref(message_result(reply));
    if (!json_equal(self->identity, message_result(reply)))
        return err_set(err, ERR_CONFLICT, "workers hold different models under this name");
    vectors_t *piece = UNPACKED(vectors, reply->frames, 0, err);
    self->pieces[g_array_index(units, uint32_t, 0)] = piece;
    return piece ? 0 : -1;
}

static GBytes *join_pieces(const embedding_t *self, size_t n_rows, err_t *err)
{
    OWNED(vectors) *all = vectors_new(NULL, 0, self->pieces[0]->dim);
    for (size_t row = 0; row < n_rows; row++) {
        const vectors_t *piece = self->pieces[row / PIECE_ROWS];
        if (row % PIECE_ROWS >= piece->n || piece->dim != all->dim ||
            all->dim != params_int(self->identity, "dimension")) {
            err_set(err, ERR_INPUT, "the embed job gave vectors of the wrong shape");
            return NULL;
        }
        vectors_add(all, piece, row % PIECE_ROWS);
    }
    return PACKED(vectors_pack, all);
}

static json_t *embed_shard(embedding_t *self, size_t number, err_t *err)
{
    OWNED(shard) *shard =
        store_read_shard(self->workshop->store, self->project, number, false, err);
    if (!shard)
        return NULL;
    g_auto(job_request_t) request = {
        .kind = "embed",
        .project = self->project,
        .params = json_pack("{s:s, s:i}", "encoder", self->encoder, "piece", PIECE_ROWS),
        .inputs = frames_new(),
        .background = true};
    g_ptr_array_add(request.inputs, PACKED(strings_pack, shard->texts));
    spread_t spread = {.n_units = (MAX(shard->n, 1) + PIECE_ROWS - 1) / PIECE_ROWS,
                       .most_fresh = 1,
                       .collect = keep_piece,
                       .context = self};
    drop_pieces(self);
    if (dispatcher_spread(self->workshop->dispatcher, &request, &spread, err) < 0)
        return NULL;
    g_autoptr(GBytes) vectors = join_pieces(self, shard->n, err);
    if (!vectors)
        return NULL;
    json_t *args = json_copy(self->identity);
    json_object_set_new(args, "shard", json_integer((json_int_t)number));
    return advance(self, args, vectors, err);
}

static void embed_pool(void *data)
{
    embedding_t *self = data;
    err_t err = {0};
    pool_info_t pool;
    json_t *state = advance(self, json_object(), NULL, &err);
    while (state && store_read_pool(self->workshop->store, self->project, &pool, &err) == 0) {
        size_t next = (size_t)params_int(state, "shards");
        if (next >= pool.n_shards)
            break;
        json_decref(state);
        state = embed_shard(self, next, &err);
    }
    json_decref(state);
    bool failed = err.code && err.code != ERR_UNAVAILABLE && err.code != ERR_CANCELED;
    log_event(failed ? LOG_LEVEL_ERROR : LOG_LEVEL_INFO,
              err.code ? "embedding_stopped" : "embedding_done", "{s:s, s:s*}", "project",
              self->project, "error", err.code ? err.message : NULL);
    json_t *last =
        json_pack("{s:b, s:o*}", "last", true, "error", failed ? message_error_json(&err) : NULL);
    json_decref(advance(self, last, NULL, &err));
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

/* Gives the last failure too, if there is one, in `failure`. */
static int read_state(const errand_t *errand, const pool_info_t *pool, const char *encoder,
                      embedding_state_t *state, err_t *failure, err_t *err)
{
    json_auto_t *stored =
        store_ask(errand->workshop->store, "embedding_state", errand->project,
                  json_pack("{s:s, s:s}", "uid", pool->uid, "encoder", encoder), err);
    if (!stored)
        return -1;
    *state = (embedding_state_t){(size_t)params_int(stored, "shards"),
                                 (uint32_t)params_int(stored, "dimension")};
    *failure = (err_t){0};
    if (json_object_get(stored, "error"))
        message_error_parse(json_object_get(stored, "error"), failure);
    return 0;
}

static embedding_t *embedding_new(const errand_t *errand, const pool_info_t *pool,
                                  const char *encoder)
{
    embedding_t *self = g_new(embedding_t, 1);
    *self = (embedding_t){errand->workshop, g_strdup(errand->project), g_strdup(pool->uid),
                          g_strdup(encoder)};
    return self;
}

/* Embeds one text while the round waits, so that whoever asked hears of a wrong name. */
static int try_encoder(const errand_t *errand, const pool_info_t *pool, const char *encoder,
                       err_t *err)
{
    progress_report(errand->progress, "opening the encoder", 0, 0);
    OWNED(strings) *texts = strings_of((const char *[]){"a", NULL});
    OWNED(message) *reply = run_embed_job(errand, encoder, texts, err);
    if (!reply)
        return -1;
    embedding_t *self = embedding_new(errand, pool, encoder);
    json_auto_t *state = advance(self, json_copy(message_result(reply)), NULL, err);
    embedding_free(self);
    return state || err->code == ERR_CANCELED ? 0 : -1;
}

static bool resume(const errand_t *errand, const pool_info_t *pool, const char *encoder)
{
    g_autofree char *name = g_strdup_printf("embed %s %s", pool->uid, encoder);
    return workshop_background(errand->workshop, name, embed_pool,
                               embedding_new(errand, pool, encoder), embedding_free);
}

int embedding_ensure(const errand_t *errand, const pool_info_t *pool, const char *encoder,
                     bool to_the_end, embedding_state_t *state, err_t *err)
{
    size_t n_shards = pool->n_shards;
    err_t failure;
    if (read_state(errand, pool, encoder, state, &failure, err) < 0)
        return -1;
    if (state->dimension && state->n_shards >= n_shards)
        return 0;
    if ((!state->dimension || failure.code) && try_encoder(errand, pool, encoder, err) < 0)
        return -1;
    int64_t until = g_get_monotonic_time() + (resume(errand, pool, encoder) ? BRIEF_WAIT_US : 0);
    for (;; g_usleep(POLL_US)) {
        if (read_state(errand, pool, encoder, state, &failure, err) < 0)
            return -1;
        if (failure.code)
            return err_set(err, failure.code, "%s: %s", encoder, failure.message);
        if (state->n_shards >= n_shards || (!to_the_end && g_get_monotonic_time() > until))
            return 0;
        if (errand->canceled && g_atomic_int_get(errand->canceled))
            return err_set(err, ERR_CANCELED, "canceled");
        progress_report(errand->progress, "embedding the pool", state->n_shards, n_shards);
        if (to_the_end && g_get_monotonic_time() > until) {
            resume(errand, pool, encoder);
            until = g_get_monotonic_time() + BRIEF_WAIT_US;
        }
    }
}
