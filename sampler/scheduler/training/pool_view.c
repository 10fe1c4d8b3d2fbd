#include "sampler/scheduler/training/pool_view.h"

#include "cartography/scout/partial.h"
#include "sampler/scheduler/training/embedding.h"
#include "sampler/scheduler/training/parcels.h"
#include "sampler/store/vectors.h"
#include "workers/jobs/parcels.h"
#include "workers/jobs/round_frames.h"
#include "workers/models/featurizer.h"

enum {
    /* A job takes about a tenth of a second either way, so that projects can take turns. */
    CACHED_SHARDS_PER_JOB = 256,
    FRESH_SHARDS_PER_JOB = 16,
    MOMENT_SECONDS = 2,
};

static job_request_t request_for(const pool_view_t *self, const char *kind, sparse_kind_t sparse)
{
    json_t *params = json_pack("{s:s, s:s, s:i, s:s*}", "project", self->errand.project, "uid",
                               self->pool.uid, "sparse", sparse, "vectors", self->vectors);
    job_request_t request = errand_request(&self->errand, kind, params);
    request.needs = ROUND_JOBS_TAG;
    return request;
}

job_request_t pool_view_request(const pool_view_t *self, const char *kind)
{
    return request_for(self, kind, self->space->sparse);
}

int pool_view_spread(const pool_view_t *self, const job_request_t *request, size_t first,
                     spread_t spread, err_t *err)
{
    g_autofree char *name =
        g_strdup_printf("%s/%d", self->pool.uid, (int)params_int(request->params, "sparse"));
    spread.first_unit = first;
    spread.n_units = self->pool.n_shards;
    spread.cache_name = name;
    spread.most_cached = CACHED_SHARDS_PER_JOB;
    spread.most_fresh = FRESH_SHARDS_PER_JOB;
    return parcels_spread(self->errand.workshop, request, &spread, err);
}

static int add_counts(void *total, const message_t *reply, const GArray *units G_GNUC_UNUSED,
                      err_t *err)
{
    OWNED(doc_counts) *part = UNPACKED(doc_counts, reply->frames, 0, err);
    if (!part)
        return -1;
    doc_counts_merge(total, part);
    return 0;
}

/* Counts add up, so after an import only its shards are counted. */
static int count_terms(const pool_view_t *self, err_t *err)
{
    pool_notes_t *notes = self->notes;
    if (notes->counts && notes->n_counted == self->pool.n_shards)
        return 0;
    OWNED(doc_counts) *counts = g_steal_pointer(&notes->counts);
    if (!counts || notes->n_counted > self->pool.n_shards) {
        doc_counts_destroy(&counts);
        counts = doc_counts_new();
        notes->n_counted = 0;
    }
    g_auto(job_request_t) request = request_for(self, "count", SPARSE_NGRAMS);
    json_object_del(request.params, "vectors");
    spread_t spread = {.stage = "reading the pool", .collect = add_counts, .context = counts};
    if (pool_view_spread(self, &request, notes->n_counted, spread, err) < 0)
        return -1;
    notes->counts = g_steal_pointer(&counts);
    notes->n_counted = self->pool.n_shards;
    return 0;
}

static int make_space(pool_view_t *self, sparse_kind_t sparse, uint32_t dense_dim, err_t *err)
{
    pool_notes_t *notes = self->notes;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&notes->lock);
    self->space_name =
        g_strdup_printf("%d/%zu/%d/%u", FEATURES_VERSION, self->pool.n_shards, sparse, dense_dim);
    if (g_strcmp0(self->space_name, notes->space_name) != 0) {
        if (sparse == SPARSE_NGRAMS && count_terms(self, err) < 0)
            return -1;
        space_destroy(&notes->space);
        g_bytes_unref(notes->packed_space);
        g_free(notes->space_name);
        notes->space = space_new(sparse, notes->counts, dense_dim);
        notes->packed_space = PACKED(space_pack, notes->space);
        notes->space_name = g_strdup(self->space_name);
    }
    if (self->is_partial) {
        if (count_terms(self, err) < 0)
            return -1;
        self->ngrams = space_new(SPARSE_NGRAMS, notes->counts, 0);
    }
    self->space = space_copy(notes->space);
    self->packed_space = g_bytes_ref(notes->packed_space);
    return 0;
}

static bool is_large(const pool_info_t *pool, const json_t *options)
{
    return MIN(pool->n_groups, pool->n_shards * SHARD_ROWS) > PARTIAL_ABOVE &&
           !params_flag(options, "exact") && !params_flag(options, "await_vectors");
}

static int choose_features(pool_view_t *self, const json_t *options, bool may_wait, err_t *err)
{
    const pool_info_t *pool = &self->pool;
    feature_choice_t choice;
    if (feature_choose(options, pool->dimension > 0, pool->sparse_pairs, &choice, err) < 0)
        return -1;
    if (!choice.encoder) {
        self->vectors = choice.dense ? g_strdup(IMPORTED_VECTORS) : NULL;
        return make_space(self, choice.sparse, choice.dense ? (uint32_t)pool->dimension : 0, err);
    }
    bool is_partial = is_large(pool, options);
    if (is_partial && !may_wait)
        return make_space(self, SPARSE_NGRAMS, 0, err);
    patience_t moment = patience_of(MOMENT_SECONDS);
    errand_t errand = self->errand;
    errand.patience = may_wait ? errand.patience : &moment;
    embedding_t embedding = {.errand = &errand, .notes = self->notes, .encoder = choice.encoder};
    if (embedding_open(&embedding, err) < 0 ||
        (!is_partial && embedding_complete(&embedding, pool->n_shards, err) < 0))
        return moment.ran_out ? make_space(self, SPARSE_NGRAMS, 0, err) : -1;
    self->vectors = g_strdup(choice.encoder);
    self->is_partial = is_partial;
    self->note = is_partial ? PARTIAL_NOTE : NULL;
    return make_space(self, choice.sparse, embedding.dimension, err);
}

static pool_view_t *open_pool(const errand_t *errand, err_t *err)
{
    OWNED(pool_view) *self = g_new0(pool_view_t, 1);
    self->errand = *errand;
    if (store_read_pool(errand->workshop->store, errand->project, &self->pool, err) < 0)
        return NULL;
    if (self->pool.n_shards == 0) {
        err_set(err, ERR_CONFLICT, "project '%s' has no items: import some first", errand->project);
        return NULL;
    }
    self->notes = workshop_notes(errand->workshop, self->pool.uid);
    return g_steal_pointer(&self);
}

pool_view_t *pool_view_new(const errand_t *errand, const json_t *options, bool may_wait, err_t *err)
{
    OWNED(pool_view) *self = open_pool(errand, err);
    if (!self || choose_features(self, options, may_wait, err) < 0)
        return NULL;
    return g_steal_pointer(&self);
}

pool_view_t *pool_view_in_space(const errand_t *errand, size_t n_shards, const space_t *space,
                                const json_t *options, err_t *err)
{
    pool_view_t *self = open_pool(errand, err);
    if (!self)
        return NULL;
    self->pool.n_shards = MIN(n_shards, self->pool.n_shards);
    const char *encoder = space->dense_dim ? params_string(options, "encoder") : NULL;
    self->vectors = space->dense_dim ? g_strdup(encoder ? encoder : IMPORTED_VECTORS) : NULL;
    self->is_partial = encoder && is_large(&self->pool, options);
    self->space = space_copy(space);
    self->packed_space = PACKED(space_pack, space);
    return self;
}

void pool_view_destroy(pool_view_t **self_p)
{
    g_autofree pool_view_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    pool_notes_destroy(&self->notes);
    g_free(self->vectors);
    space_destroy(&self->space);
    g_bytes_unref(self->packed_space);
    g_free(self->space_name);
    space_destroy(&self->ngrams);
}

static strings_t *gather_texts(const pool_view_t *self, const uint32_t *rows, size_t n, err_t *err)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->notes->lock);
    GHashTable *known = self->notes->texts;
    g_autofree uint32_t *missing = g_new(uint32_t, n + 1);
    size_t n_missing = 0;
    for (size_t i = 0; i < n; i++)
        if (!g_hash_table_contains(known, GUINT_TO_POINTER(rows[i])))
            missing[n_missing++] = rows[i];
    OWNED(shard) *read = store_read_rows(self->errand.workshop->store, self->errand.project,
                                         missing, n_missing, false, err);
    if (!read)
        return NULL;
    for (size_t i = 0; i < n_missing; i++)
        g_hash_table_insert(known, GUINT_TO_POINTER(missing[i]),
                            g_strdup(strings_get(read->texts, i)));
    strings_t *texts = strings_new();
    for (size_t i = 0; i < n; i++)
        strings_add(texts, g_hash_table_lookup(known, GUINT_TO_POINTER(rows[i])));
    return texts;
}

static vector_source_t vector_source(const pool_view_t *self)
{
    return (vector_source_t){.store = self->errand.workshop->store,
                             .project = self->errand.project,
                             .uid = self->pool.uid,
                             .name = self->vectors};
}

strings_t *pool_view_texts(const pool_view_t *self, const uint32_t *rows, size_t n, bool last,
                           err_t *err)
{
    if (last)
        return gather_texts(self, rows, n, err);
    OWNED(shard) *read =
        store_read_rows(self->errand.workshop->store, self->errand.project, rows, n, false, err);
    return read ? g_steal_pointer(&read->texts) : NULL;
}

static vectors_t *vectors_of(const pool_view_t *self, const uint32_t *rows, size_t n, bool last,
                             err_t *err)
{
    vector_source_t source = vector_source(self);
    uint32_t dimension = self->space->dense_dim;
    if (g_str_equal(self->vectors, IMPORTED_VECTORS))
        return store_read_imported_vectors(&source, rows, n, dimension, err);
    embedding_t embedding = {&self->errand, self->notes, self->vectors, dimension};
    return embedding_of_rows(&embedding, rows, n, last, err);
}

vectors_t *pool_view_lasting_vectors(const pool_view_t *self, const uint32_t *rows, size_t n,
                                     err_t *err)
{
    return vectors_of(self, rows, n, true, err);
}

vectors_t *pool_view_vectors(const pool_view_t *self, const uint32_t *rows, size_t n, err_t *err)
{
    return vectors_of(self, rows, n, false, err);
}

static int check_size(const char *what, size_t bytes, err_t *err)
{
    if (bytes <= PARCEL_MAX_BYTES)
        return 0;
    return err_set(err, ERR_LIMIT, "their %s have %zu MB, and may have %d", what, bytes >> 20,
                   PARCEL_MAX_BYTES >> 20);
}

int pool_view_pack_rows(const pool_view_t *self, const uint32_t *rows, size_t n, GBytes **texts,
                        GBytes **vectors, err_t *err)
{
    OWNED(strings) *gathered = gather_texts(self, rows, n, err);
    size_t vector_bytes = sizeof(float) + self->space->dense_dim * sizeof(int16_t);
    if (!gathered || check_size("texts", gathered->starts[n] + 4 * (n + 1), err) < 0 ||
        check_size("vectors", (n + 2) * vector_bytes, err) < 0)
        return -1;
    *texts = PACKED(strings_pack, gathered);
    if (!self->vectors)
        return 0;
    OWNED(vectors) *read = pool_view_lasting_vectors(self, rows, n, err);
    if (!read)
        return -1;
    *vectors = PACKED(vectors_pack, read);
    return 0;
}

static vectors_t *shard_vectors(const pool_view_t *self, size_t shard, size_t n, err_t *err)
{
    if (!g_str_equal(self->vectors, IMPORTED_VECTORS)) {
        g_autofree uint32_t *rows = g_new(uint32_t, n + 1);
        for (size_t i = 0; i < n; i++)
            rows[i] = (uint32_t)(shard * SHARD_ROWS + i);
        return pool_view_lasting_vectors(self, rows, n, err);
    }
    vector_source_t source = vector_source(self);
    GBytes *packed = store_read_shard_vectors(&source, shard, err);
    if (!packed)
        return NULL;
    g_autoptr(GPtrArray) frames = frames_new();
    g_ptr_array_add(frames, packed);
    return UNPACKED(vectors, frames, 0, err);
}

examples_t *pool_view_examples(const pool_view_t *self, size_t shard, const strings_t *texts,
                               err_t *err)
{
    OWNED(vectors) *vectors = NULL;
    if (self->vectors && !(vectors = shard_vectors(self, shard, texts->n, err)))
        return NULL;
    return pool_view_featurize(self, texts, vectors, err);
}

examples_t *pool_view_featurize(const pool_view_t *self, const strings_t *texts,
                                const vectors_t *vectors, err_t *err)
{
    space_t *space = self->space;
    OWNED(featurizer) *featurizer = featurizer_new(feature_choice_of(space, NULL), NULL, err);
    return featurizer_examples(featurizer, texts, vectors, &space, NULL, err);
}
