#include "sampler/scheduler/training/fitting.h"

#include "sampler/formats/targets.h"
#include "sampler/scheduler/training/embedding.h"
#include "workers/jobs/workbench.h"
#include "workers/models/feature_choice.h"
#include "workers/models/learners.h"

enum {
    /* A job takes about a tenth of a second either way, so that projects can take turns. */
    CACHED_SHARDS_PER_JOB = 256,
    FRESH_SHARDS_PER_JOB = 16,
};

const param_t round_service_params[] = {
    {"where", PARAM_STRINGS, "KEY=VALUE", "Pick only items with this metadata; may be repeated"},
    {"learner", PARAM_STRING, "NAME", LEARNER_HELP},
    {"await_vectors", PARAM_FLAG, NULL,
     "Wait until --encoder has embedded the pool; n-grams stand in otherwise"},
    {0},
};

const param_t *const round_option_tables[] = {round_params, feature_options, round_service_params,
                                              NULL};

void fitting_clear(fitting_t *self)
{
    labels_destroy(&self->labels);
    pool_notes_destroy(&self->notes);
    g_free(self->vectors);
    g_free(self->note);
    g_free(self->space_name);
    for (size_t i = 0; i < N_ROUND_FRAMES; i++)
        g_bytes_unref(self->frames[i]);
    message_destroy(&self->fitted);
    learner_destroy(&self->learner);
}

/* Labels first: the pool only grows, so it then holds every row that they name. */
int fitting_open(fitting_t *self, err_t *err)
{
    store_t *store = scheduler_store(self->scheduler);
    self->labels = store_read_labels(store, self->project, err);
    if (!self->labels || store_read_pool(store, self->project, &self->pool, err) < 0)
        return -1;
    self->notes = scheduler_notes(self->scheduler, self->pool.uid);
    return 0;
}

int fitting_choose_features(fitting_t *self, err_t *err)
{
    feature_choice_t choice;
    if (feature_choose(self->options, self->pool.dimension > 0, self->pool.sparse_pairs, &choice,
                       err) < 0)
        return -1;
    self->sparse = choice.sparse;
    if (!choice.dense)
        return 0;
    const char *encoder = params_string(self->options, "encoder");
    if (!encoder) {
        self->vectors = g_strdup(IMPORTED_VECTORS);
        self->dense_dim = (uint32_t)self->pool.dimension;
        return 0;
    }
    embedding_state_t state;
    if (embedding_ensure(self, encoder, &state, err) < 0)
        return -1;
    if (state.n_shards >= self->pool.n_shards) {
        self->vectors = g_strdup(encoder);
        self->dense_dim = state.dimension;
    } else {
        self->sparse = SPARSE_NGRAMS;
        self->note = g_strdup_printf(
            "this round used n-grams, because workers are still embedding the pool with %s "
            "(%zu of %zu shards are done); --await-vectors waits for them",
            encoder, state.n_shards, self->pool.n_shards);
    }
    return 0;
}

job_request_t fitting_request(const fitting_t *self, const char *kind)
{
    GPtrArray *inputs = frames_new();
    for (size_t i = 0; i < N_ROUND_FRAMES; i++)
        g_ptr_array_add(inputs,
                        self->frames[i] ? g_bytes_ref(self->frames[i]) : g_bytes_new(NULL, 0));
    json_t *params = json_pack("{s:s, s:s, s:i, s:s*, s:o}", "project", self->project, "uid",
                               self->pool.uid, "sparse", self->sparse, "vectors", self->vectors,
                               "options", params_pick(round_params, self->options));
    if (self->gauged)
        json_object_set_new(params, "gauge", json_true());
    return (job_request_t){.kind = kind,
                           .needs = ROUND_JOBS_TAG,
                           .project = self->project,
                           .params = params,
                           .inputs = inputs,
                           .progress = self->progress,
                           .canceled = self->canceled};
}

void job_request_clear(job_request_t *self)
{
    json_decref(self->params);
    g_clear_pointer(&self->inputs, g_ptr_array_unref);
}

int fitting_spread(const fitting_t *self, const job_request_t *request, size_t first,
                   spread_t spread, err_t *err)
{
    g_autofree char *name = g_strdup_printf("%s/%d", self->pool.uid, self->sparse);
    spread.first_unit = first;
    spread.n_units = self->pool.n_shards;
    spread.cache_name = name;
    spread.most_cached = CACHED_SHARDS_PER_JOB;
    spread.most_fresh = FRESH_SHARDS_PER_JOB;
    return dispatcher_spread(scheduler_dispatcher(self->scheduler), request, &spread, err);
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
static int count_terms(fitting_t *self, err_t *err)
{
    pool_notes_t *notes = self->notes;
    OWNED(doc_counts) *counts = g_steal_pointer(&notes->counts);
    if (!counts || notes->n_counted > self->pool.n_shards) {
        doc_counts_destroy(&counts);
        counts = doc_counts_new();
        notes->n_counted = 0;
    }
    g_auto(job_request_t) request = fitting_request(self, "count");
    g_ptr_array_set_size(request.inputs, 0);
    spread_t spread = {.stage = "reading the pool", .collect = add_counts, .context = counts};
    if (fitting_spread(self, &request, notes->n_counted, spread, err) < 0)
        return -1;
    notes->counts = g_steal_pointer(&counts);
    notes->n_counted = self->pool.n_shards;
    return 0;
}

static GBytes *make_space(fitting_t *self, err_t *err)
{
    pool_notes_t *notes = self->notes;
    const char *name = self->space_name = g_strdup_printf(
        "%d/%zu/%d/%u", FEATURES_VERSION, self->pool.n_shards, self->sparse, self->dense_dim);
    if (g_strcmp0(name, notes->space_name) != 0) {
        if (self->sparse == SPARSE_NGRAMS && count_terms(self, err) < 0)
            return NULL;
        OWNED(space) *space = space_new(self->sparse, notes->counts, self->dense_dim);
        g_bytes_unref(notes->space);
        g_free(notes->space_name);
        notes->space = PACKED(space_pack, space);
        notes->space_name = g_strdup(name);
    }
    return g_bytes_ref(notes->space);
}

static GBytes *gather_texts(fitting_t *self, err_t *err)
{
    GHashTable *known = self->notes->texts;
    const labels_t *labels = self->labels;
    g_autofree uint32_t *missing = g_new(uint32_t, labels->n + 1);
    size_t n_missing = 0;
    for (size_t i = 0; i < labels->n; i++)
        if (!g_hash_table_contains(known, GUINT_TO_POINTER(labels->groups[i])))
            missing[n_missing++] = labels->groups[i];
    OWNED(shard) *rows = store_read_rows(scheduler_store(self->scheduler), self->project, missing,
                                         n_missing, false, err);
    if (!rows)
        return NULL;
    for (size_t i = 0; i < n_missing; i++)
        g_hash_table_insert(known, GUINT_TO_POINTER(missing[i]),
                            g_strdup(strings_get(rows->texts, i)));
    OWNED(strings) *texts = strings_new();
    for (size_t i = 0; i < labels->n; i++)
        strings_add(texts, g_hash_table_lookup(known, GUINT_TO_POINTER(labels->groups[i])));
    return PACKED(strings_pack, texts);
}

int fitting_gather_labeled(fitting_t *self, err_t *err)
{
    const labels_t *labels = self->labels;
    task_t task = task_parse(labels->task);
    OWNED(strings) *classes = task == TASK_REGRESS ? strings_new() : labels_classes(labels->labels);
    OWNED(targets) *targets = labels_to_targets(labels->labels, NULL, task, classes, err);
    if (!targets || !(self->frames[FRAME_TEXTS] = gather_texts(self, err)))
        return -1;
    self->frames[FRAME_TARGETS] = PACKED(targets_pack, targets);
    self->frames[FRAME_CLASSES] = PACKED(strings_pack, classes);
    if (!self->vectors)
        return 0;
    vector_source_t source = {scheduler_store(self->scheduler), self->project, self->pool.uid,
                              self->vectors};
    OWNED(vectors) *vectors =
        store_read_row_vectors(&source, labels->groups, labels->n, self->dense_dim, err);
    if (!vectors)
        return -1;
    self->frames[FRAME_VECTORS] = PACKED(vectors_pack, vectors);
    return 0;
}

int fitting_prepare(fitting_t *self, err_t *err)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->notes->lock);
    self->frames[FRAME_SPACE] = make_space(self, err);
    return self->frames[FRAME_SPACE] ? fitting_gather_labeled(self, err) : -1;
}

static message_t *teach_remotely(void *context, const char *kind, json_t *params, GPtrArray *frames,
                                 err_t *err)
{
    const fitting_t *self = context;
    dispatcher_t *dispatcher = scheduler_dispatcher(self->scheduler);
    if (!dispatcher_can(dispatcher, kind)) {
        err_set(err, ERR_CONFLICT,
                "--learner needs the PyTorch worker, and none is connected: start one with "
                "`cartal-pytorch --connect ENDPOINT`");
        return NULL;
    }
    job_request_t request = {kind,
                             NULL,
                             self->project,
                             params,
                             frames,
                             .progress = self->progress,
                             .canceled = self->canceled};
    return dispatcher_run(dispatcher, &request, err);
}

int fitting_open_learner(fitting_t *self, err_t *err)
{
    const char *name = params_string(self->options, "learner");
    if (!name || strcmp(name, "sgd") == 0)
        return 0;
    self->learner =
        learner_open(name, &(learner_options_t){.run = teach_remotely, .context = self}, err);
    return self->learner ? 0 : -1;
}

message_t *fitting_run_here(const fitting_t *self, learner_job_fn *here, err_t *err)
{
    g_auto(job_request_t) request = fitting_request(self, NULL);
    OWNED(workbench) *bench = workbench_new(NULL);
    OWNED(message) *reply = message_reply(NULL, json_object(), NULL);
    job_t job = {.bench = bench,
                 .params = request.params,
                 .inputs = request.inputs,
                 .result = message_result(reply),
                 .outputs = reply->frames};
    return here(&job, self->learner, err) < 0 ? NULL : g_steal_pointer(&reply);
}

/* With another learner the step mostly waits, which would keep a worker from other rounds. */
message_t *fitting_run(const fitting_t *self, const char *kind, learner_job_fn *here, err_t *err)
{
    if (self->learner)
        return fitting_run_here(self, here, err);
    g_auto(job_request_t) request = fitting_request(self, kind);
    return dispatcher_run(scheduler_dispatcher(self->scheduler), &request, err);
}

int fitting_fit(fitting_t *self, err_t *err)
{
    progress_report(self->progress, "training", 0, 0);
    self->fitted = fitting_run(self, "fit", fit_job_with, err);
    if (!self->fitted)
        return -1;
    if (self->fitted->frames->len != 2)
        return err_set(err, ERR_INPUT, "the fit job gave no model and map");
    self->frames[FRAME_FIT] = g_bytes_ref(self->fitted->frames->pdata[0]);
    return 0;
}
