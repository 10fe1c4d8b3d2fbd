#include "sampler/scheduler/operations/scoring.h"

#include "cartography/base/rng.h"
#include "cartography/round/strategy.h"
#include "sampler/formats/targets.h"
#include "sampler/scheduler/training/embedding.h"
#include "sampler/store/rounds.h"
#include "workers/models/trained.h"

#include <math.h>

/* Below any strategy's score, for a text with nothing to learn from. */
static const float BLANK_SCORE = -1e6F;

struct round_model {
    json_t *record;
    round_spec_t spec; /* borrows from the record */
    strings_t *classes;
    space_t *space;
    fit_t *fit;
    const char *vectors; /* an encoder, IMPORTED_VECTORS or NULL */
};

void round_model_destroy(round_model_t **self_p)
{
    g_autofree round_model_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    json_decref(self->record);
    strings_destroy(&self->classes);
    space_destroy(&self->space);
    fit_destroy(&self->fit);
}

static GBytes *remembered_fit(pool_notes_t *notes, int64_t round)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&notes->fit_lock);
    return notes->fit_round == round ? g_bytes_ref(notes->fit) : NULL;
}

/* For a round that ran on another server, or before a restart. Its labels, options and space
 * decide its model, and they are far smaller. */
static GBytes *fit_again(const call_t *call, const char *uid, const round_model_t *model,
                         stored_round_t *stored, err_t *err)
{
    g_auto(fitting_t) fitting = {.scheduler = scheduler_of(call),
                                 .project = call->project,
                                 .options = json_object_get(stored->record, "options"),
                                 .labels = g_steal_pointer(&stored->labels),
                                 .notes = pool_notes_new(uid),
                                 .vectors = g_strdup(model->vectors),
                                 .dense_dim = model->space->dense_dim};
    g_strlcpy(fitting.pool.uid, uid, sizeof fitting.pool.uid);
    fitting.frames[FRAME_SPACE] = g_bytes_ref(stored->space);
    if (fitting_gather_labeled(&fitting, err) < 0)
        return NULL;
    OWNED(message) *reply = fitting_run_here(&fitting, fit_job_with, err);
    return reply ? g_bytes_ref(reply->frames->pdata[0]) : NULL;
}

static round_model_t *load_model(const call_t *call, pool_notes_t *notes, err_t *err)
{
    OWNED(stored_round) *stored = store_read_round(call->store, call->project, ROUND_LATEST, err);
    if (!stored)
        return NULL;
    OWNED(round_model) *self = g_new0(round_model_t, 1);
    self->record = json_incref(stored->record);
    json_t *options = json_object_get(self->record, "options");
    g_autoptr(GPtrArray) frames = frames_new();
    g_ptr_array_add(frames, g_bytes_ref(stored->space));
    if (params_check(round_option_tables, options, err) < 0 ||
        !(self->space = UNPACKED(space, frames, 0, err)))
        return NULL;
    params_bind(round_params, options, &self->spec);
    self->spec.classes = self->classes = labels_classes(stored->labels->labels);
    const char *encoder = params_string(options, "encoder");
    self->vectors = !self->space->dense_dim ? NULL : encoder ? encoder : IMPORTED_VECTORS;

    GBytes *fit = remembered_fit(notes, params_int(self->record, "round"));
    if (!fit && !(fit = fit_again(call, notes->uid, self, stored, err)))
        return NULL;
    g_ptr_array_add(frames, fit);
    if (!(self->fit = UNPACKED(fit, frames, 1, err)))
        return NULL;
    if (fit_matches(self->fit, self->space))
        return g_steal_pointer(&self);
    err_set(err, ERR_INPUT, "the round's model was fitted to other features");
    return NULL;
}

/* The texts, and for `ids` their imported vectors. */
static shard_t *read_items(const call_t *call, err_t *err)
{
    const json_t *texts = json_object_get(call->params, "texts");
    if (!texts == !json_object_get(call->params, "ids")) {
        err_set(err, ERR_USAGE, "give either texts or ids");
        return NULL;
    }
    if (texts) {
        shard_t *items = g_new(shard_t, 1);
        *items = (shard_t){.n = json_array_size(texts), .texts = strings_new()};
        for (size_t i = 0; i < items->n; i++)
            strings_add(items->texts, json_string_value(json_array_get(texts, i)));
        return items;
    }
    OWNED(store_reply) *reply =
        store_wait(call->store, &(store_call_t){"rows_of_ids", call->project, call->params}, err);
    if (!reply)
        return NULL;
    unpack_t in = frames_unpack(reply->blobs, 0);
    size_t n = in.left / sizeof(uint32_t);
    g_autofree uint32_t *rows = unpack_array(&in, n, sizeof *rows);
    return store_read_rows(call->store, call->project, rows, n, true, err);
}

static vectors_t *vectors_of(const call_t *call, const round_model_t *model, const shard_t *items,
                             err_t *err)
{
    if (strcmp(model->vectors, IMPORTED_VECTORS) == 0) {
        if (items->vectors)
            return vectors_new(items->vectors, items->n, (uint32_t)items->dimension);
        err_set(err, ERR_CONFLICT, "the model reads imported vectors, so give ids, not texts");
        return NULL;
    }
    fitting_t fitting = {.scheduler = scheduler_of(call), .project = call->project};
    OWNED(message) *reply = embedding_of_texts(&fitting, model->vectors, items->texts, err);
    return reply ? UNPACKED(vectors, reply->frames, 0, err) : NULL;
}

/* A strategy without keys ranks by draw. */
static float score_of(const fit_t *fit, float key, uint64_t fingerprint)
{
    if (!isfinite(key))
        return BLANK_SCORE;
    return fit->strategy->score ? -key
                                : 1 - (float)(rng_mix(fit->seed, fingerprint) >> 40) / 0x1p24F;
}

static int add_predictions(const call_t *call, const round_model_t *model, const shard_t *items,
                           json_t *predictions, err_t *err)
{
    OWNED(features) *features = features_new(items->texts, model->space->sparse);
    if (model->vectors && !(features->vectors = vectors_of(call, model, items, err)))
        return -1;
    if (!features_cover(features, model->space))
        return err_set(err, ERR_CONFLICT, "the encoder is no longer the one that the round used");
    const fit_t *fit = model->fit;
    g_autofree float *keys = g_new(float, items->n);
    round_keys(&model->spec, fit, model->space, features, keys);
    size_t width = fit->model ? fit->model->width : 0;
    g_autofree float *outputs = g_new(float, items->n *width);
    OWNED(rows) *rows = space_rows(model->space);
    features_expand(features, model->space, NULL, items->n, rows);
    if (fit->model)
        linear_apply(fit->model, rows, outputs);
    for (size_t i = 0; i < items->n; i++) {
        json_t *prediction = fit->model ? prediction_json(fit->task, model->classes,
                                                          outputs + i * width, true, false)
                                        : json_object();
        json_object_set_new(prediction, "score",
                            prediction_number(score_of(fit, keys[i], features->fingerprints[i])));
        json_array_append_new(predictions, prediction);
    }
    return 0;
}

json_t *scoring_predict(call_t *call, err_t *err)
{
    OWNED(shard) *items = read_items(call, err);
    json_auto_t *latest =
        items ? store_ask(call->store, "round_latest", call->project, NULL, err) : NULL;
    if (!latest)
        return NULL;
    int64_t round = params_int(latest, "round");
    json_auto_t *predictions = json_array();
    if (round == 0 || items->n == 0) {
        for (size_t i = 0; i < items->n; i++)
            json_array_append_new(predictions, json_pack("{s:f}", "score", 0.0));
    } else {
        OWNED(pool_notes) *notes =
            scheduler_notes(scheduler_of(call), params_string(latest, "uid"));
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&notes->model_lock);
        if (!notes->model || params_int(notes->model->record, "round") < round) {
            round_model_destroy(&notes->model);
            notes->model = load_model(call, notes, err);
        }
        if (!notes->model || add_predictions(call, notes->model, items, predictions, err) < 0)
            return NULL;
        round = params_int(notes->model->record, "round");
    }
    return json_pack("{s:I, s:O}", "round", (json_int_t)round, "predictions", predictions);
}
