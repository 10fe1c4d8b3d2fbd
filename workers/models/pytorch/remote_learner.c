#include "workers/models/pytorch/remote_learner.h"

#include "workers/models/encoders/encoder.h"
#include "workers/models/pytorch/inputs.h"
#include "workers/models/pytorch/private_worker.h"

#include <math.h>

enum {
    TRANSFORMER_EPOCHS = 4,
    BILSTM_EPOCHS = 15,
};

static const char model_file[] = "network";

typedef struct {
    learner_t base;
    char *network;
    const char *word_file; /* within `network`, for a BiLSTM; or NULL */
    encoder_t *words;      /* that file, unless a service's workers read it */
    learner_options_t options;

    GMutex lock; /* one job at a time; guards what follows */
    private_worker_t *child;
    GBytes *applied; /* the model that the child has loaded */
    unsigned n_applied;
} remote_t;

static GPtrArray *run_in_service(const remote_t *self, const char *kind, json_t *params,
                                 GPtrArray *inputs, err_t *err)
{
    OWNED(message) *reply = self->options.run(self->options.context, kind, params, inputs, err);
    return reply ? g_ptr_array_ref(reply->frames) : NULL;
}

static int need_child(remote_t *self, err_t *err)
{
    if (!self->child)
        self->child = private_worker_start(err);
    return self->child ? 0 : -1;
}

static GPtrArray *run_in_child(remote_t *self, const char *kind, json_t *params, GPtrArray *inputs,
                               err_t *err)
{
    if (need_child(self, err) < 0)
        return NULL;
    GPtrArray *outputs =
        private_worker_run(self->child, kind, params, inputs, self->options.progress, err);
    if (!outputs) {
        private_worker_destroy(&self->child);
        g_clear_pointer(&self->applied, g_bytes_unref);
    }
    return outputs;
}

static GBytes *embed_here(const remote_t *self, const strings_t *words, json_t *params, err_t *err)
{
    size_t dimension = encoder_dimension(self->words);
    float *values = encoder_embed(self->words, words, NULL, err);
    json_object_set_new(params, "vectors", json_string(encoder_identity(self->words)));
    json_object_set_new(params, "dimension", json_integer((json_int_t)dimension));
    return values ? g_bytes_new_take(values, words->n * dimension * sizeof *values) : NULL;
}

/* A server opens no file that a caller names: one of its workers does. */
static GBytes *embed_in_service(const remote_t *self, const strings_t *words, json_t *params,
                                err_t *err)
{
    json_auto_t *job = json_pack("{s:s}", "encoder", self->word_file);
    g_autoptr(GPtrArray) inputs = frames_new();
    g_ptr_array_add(inputs, PACKED(strings_pack, words));
    OWNED(message) *reply = self->options.run(self->options.context, "embed", job, inputs, err);
    OWNED(vectors) *vectors = reply ? UNPACKED(vectors, reply->frames, 0, err) : NULL;
    if (!vectors)
        return NULL;
    if (vectors->n != words->n) {
        err_set(err, ERR_INPUT, "the embed job gave vectors of the wrong shape");
        return NULL;
    }
    float *values = g_new(float, vectors->n * vectors->dim);
    for (size_t i = 0; i < vectors->n; i++)
        vectors_get(vectors, i, values + i * vectors->dim);
    json_object_set(params, "vectors", json_object_get(message_result(reply), "identity"));
    json_object_set_new(params, "dimension", json_integer(vectors->dim));
    return g_bytes_new_take(values, vectors->n * vectors->dim * sizeof *values);
}

/* The frames of the items and of their words' vectors. Names the network in `params`. */
static GPtrArray *make_inputs(const remote_t *self, const strings_t *first, const strings_t *second,
                              json_t *params, err_t *err)
{
    OWNED(strings) *words = self->word_file ? strings_new() : NULL;
    g_autoptr(GPtrArray) inputs = frames_new();
    g_ptr_array_add(inputs, inputs_from_texts(first, second, words));
    if (!words)
        json_object_set_new(params, "network", json_string(self->network));
    GBytes *vectors = !words        ? g_bytes_new(NULL, 0)
                      : self->words ? embed_here(self, words, params, err)
                                    : embed_in_service(self, words, params, err);
    if (!vectors)
        return NULL;
    g_ptr_array_add(inputs, vectors);
    return g_steal_pointer(&inputs);
}

static json_t *lesson_params(const remote_t *self, const lesson_t *lesson)
{
    const targets_t *targets = lesson->train->targets;
    json_t *weights = json_array();
    for (uint32_t c = 0; lesson->class_weights && c < targets->width; c++)
        json_array_append_new(weights, json_real(lesson->class_weights[c]));
    return json_pack("{s:s, s:I, s:I, s:I, s:I, s:f, s:o, s:b, s:s*}", "task",
                     task_name(targets->task), "width", (json_int_t)targets->width, "n_train",
                     (json_int_t)targets->n, "epochs", (json_int_t)lesson->epochs, "seed",
                     (json_int_t)(lesson->seed & UINT32_MAX), "rate", self->options.rate,
                     "class_weights", weights, "representations", lesson->keep_representations,
                     "file", lesson->keep_model ? model_file : NULL);
}

static GBytes *targets_frame(const targets_t *targets)
{
    if (targets->task == TASK_CLASSIFY)
        return g_bytes_new(targets->classes, targets->n * sizeof(uint32_t));
    return g_bytes_new(targets->values, targets->n * targets->width * sizeof(float));
}

static int take_floats(GPtrArray *frames, unsigned index, float *out, size_t n, err_t *err)
{
    if (index >= frames->len || g_bytes_get_size(frames->pdata[index]) != n * sizeof(float))
        return err_set(err, ERR_INPUT, "the PyTorch worker's answer has the wrong shape");
    if (n)
        memcpy(out, g_bytes_get_data(frames->pdata[index], NULL), n * sizeof(float));
    for (size_t i = 0; i < n; i++)
        if (!isfinite(out[i]))
            return err_set(err, ERR_INPUT, "the network's outputs are not finite");
    return 0;
}

static int take_representations(outcome_t *outcome, GPtrArray *frames, size_t n_train,
                                size_t n_probe, err_t *err)
{
    size_t n = n_train + n_probe;
    size_t size = frames->len > 2 ? g_bytes_get_size(frames->pdata[2]) : 0;
    uint32_t dim = (uint32_t)CLAMP(size / sizeof(float) / n, 1, VECTORS_MAX_DIM);
    g_autofree float *values = g_new(float, n *dim);
    if (take_floats(frames, 2, values, n * dim, err) < 0)
        return -1;
    outcome->train_representations = rows_from_dense(values, n_train, dim);
    outcome->probe_representations = rows_from_dense(values + n_train * dim, n_probe, dim);
    return 0;
}

static int take_model(const remote_t *self, outcome_t *outcome, err_t *err)
{
    g_autofree char *path = private_worker_path(self->child, model_file);
    g_autoptr(GError) error = NULL;
    char *bytes;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, &error))
        return err_set(err, ERR_SYSTEM, "%s", error->message);
    outcome->state = g_bytes_new_take(bytes, size);
    return 0;
}

static outcome_t *run_lesson(remote_t *self, const lesson_t *lesson, err_t *err)
{
    const examples_t *probe = lesson->probe;
    json_auto_t *params = lesson_params(self, lesson);
    g_autoptr(GPtrArray) inputs =
        make_inputs(self, lesson->train->texts, probe ? probe->texts : NULL, params, err);
    if (!inputs)
        return NULL;
    g_ptr_array_add(inputs, targets_frame(lesson->train->targets));
    g_autoptr(GPtrArray) frames = self->options.run && !lesson->keep_model
                                      ? run_in_service(self, "teach", params, inputs, err)
                                      : run_in_child(self, "teach", params, inputs, err);
    OWNED(outcome) *outcome = outcome_new(lesson);
    size_t n_train = lesson->train->rows->n, n_probe = probe ? probe->rows->n : 0;
    size_t per_item = (size_t)outcome->epochs * outcome->width;
    if (!frames || take_floats(frames, 0, outcome->train_outputs, n_train * per_item, err) < 0 ||
        take_floats(frames, 1, outcome->probe_outputs, n_probe * per_item, err) < 0 ||
        (lesson->keep_representations &&
         take_representations(outcome, frames, n_train, n_probe, err) < 0) ||
        (lesson->keep_model && take_model(self, outcome, err) < 0))
        return NULL;
    return g_steal_pointer(&outcome);
}

static outcome_t *teach(const learner_t *learner, const lesson_t *lesson, err_t *err)
{
    remote_t *self = (remote_t *)learner;
    g_mutex_lock(&self->lock);
    outcome_t *outcome = run_lesson(self, lesson, err);
    g_mutex_unlock(&self->lock);
    if (!outcome)
        err_prefix(err, "learner %s", self->network);
    return outcome;
}

/* Puts the model where the child finds it, unless it is the one applied last. */
static int hand_over(remote_t *self, GBytes *state, json_t *params, err_t *err)
{
    if (need_child(self, err) < 0)
        return -1;
    bool known = state == self->applied;
    self->n_applied += !known;
    json_object_set_new(params, "file", json_string(model_file));
    json_object_set_new(params, "version", json_integer(self->n_applied));
    if (known)
        return 0;
    g_clear_pointer(&self->applied, g_bytes_unref);
    g_autofree char *path = private_worker_path(self->child, model_file);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(path, g_bytes_get_data(state, NULL),
                                  (gssize)g_bytes_get_size(state), G_FILE_SET_CONTENTS_NONE, 0600,
                                  &error))
        return err_set(err, ERR_SYSTEM, "%s", error->message);
    self->applied = g_bytes_ref(state);
    return 0;
}

static int apply(const learner_t *learner, GBytes *state, const examples_t *examples,
                 uint32_t width, float *outputs, err_t *err)
{
    remote_t *self = (remote_t *)learner;
    json_auto_t *params = json_object();
    g_autoptr(GPtrArray) inputs = make_inputs(self, examples->texts, NULL, params, err);
    g_autoptr(GPtrArray) frames = NULL;
    g_mutex_lock(&self->lock);
    if (inputs && hand_over(self, state, params, err) == 0)
        frames = run_in_child(self, "apply", params, inputs, err);
    g_mutex_unlock(&self->lock);
    if (!frames || take_floats(frames, 0, outputs, examples->texts->n * width, err) < 0)
        return err_prefix(err, "learner %s", self->network);
    return 0;
}

static void free_remote(learner_t *learner)
{
    remote_t *self = (remote_t *)learner;
    private_worker_destroy(&self->child);
    encoder_destroy(&self->words);
    g_bytes_unref(self->applied);
    g_mutex_clear(&self->lock);
    g_free(self->network);
    g_free(self);
}

learner_t *remote_learner_new(const char *network, const learner_options_t *options, err_t *err)
{
    bool bilstm = g_str_has_prefix(network, BILSTM_PREFIX);
    encoder_t *words = NULL;
    if (bilstm && !options->run &&
        !(words = encoder_open(network + strlen(BILSTM_PREFIX), options->progress, err)))
        return NULL;
    remote_t *self = g_new0(remote_t, 1);
    self->base = (learner_t){.teach = teach,
                             .apply = apply,
                             .free = free_remote,
                             .reads_texts = true,
                             .usual_epochs = bilstm ? BILSTM_EPOCHS : TRANSFORMER_EPOCHS};
    self->network = g_strdup(network);
    self->word_file = bilstm ? self->network + strlen(BILSTM_PREFIX) : NULL;
    self->words = words;
    self->options = *options;
    g_mutex_init(&self->lock);
    return &self->base;
}
