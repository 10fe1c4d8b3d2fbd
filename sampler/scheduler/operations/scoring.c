#include "sampler/scheduler/operations/scoring.h"

#include "cartography/base/rng.h"
#include "cartography/round/round.h"
#include "sampler/formats/targets.h"
#include "sampler/scheduler/training/embedding.h"
#include "sampler/scheduler/training/project_model.h"
#include "sampler/scheduler/training/round_model.h"
#include "sampler/store/pages.h"
#include "sampler/store/rounds.h"
#include "sampler/store/vectors.h"
#include "workers/models/trained.h"

#include <math.h>

enum {
    IDS_AT_ONCE = 100
};

/* Below any strategy's score, for a text with nothing to learn from. */
static const float BLANK_SCORE = -1e6F;

/* The latest round's: its own for scores, and the project's for labels. */
typedef struct {
    round_model_t *scores;
    project_model_t *labels;
} models_t;

static void models_clear(models_t *self)
{
    round_model_destroy(&self->scores);
    project_model_destroy(&self->labels);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(models_t, models_clear)

/* For a round that ran on another server, or before a restart. Its labels, options and space
 * decide its model, and they are far smaller. */
static round_model_t *fit_again(const fitting_t *fitting, int64_t round,
                                const project_model_t *guide, err_t *err)
{
    g_auto(job_request_t) request = fitting_request(fitting, "fit");
    g_autoptr(GBytes) model = fitting->is_guided ? project_model_frame(guide) : NULL;
    fitting_set_frame(&request, FRAME_MODEL, model);
    OWNED(message) *reply = fitting_run_here(&request, fit_job_with, NULL, err);
    fit_t *fit = reply ? fitting_read_fit(fitting, reply, err) : NULL;
    return fit ? round_model_new(round, fitting, fit) : NULL;
}

static int open_models(const errand_t *errand, const json_t *latest, models_t *models, err_t *err)
{
    OWNED(pool_notes) *notes = workshop_notes(errand->workshop, params_string(latest, "uid"));
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&notes->predict_lock);
    int64_t round = params_int(latest, "round");
    *models = (models_t){.scores = round_model_recall(notes, round),
                         .labels = project_model_recall(notes, round)};
    if (models->scores && models->labels)
        return 0;
    models_clear(models);
    OWNED(stored_round) *stored =
        store_read_round(errand->workshop->store, errand->project, ROUND_LATEST, err);
    OWNED(fitting) *fitting = stored ? fitting_of_round(errand, stored, err) : NULL;
    if (!fitting)
        return -1;
    round = params_int(stored->record, "round");
    if (!(models->labels = project_model_of_round(fitting, round, err)))
        return -1;
    if (!(models->scores = round_model_recall(notes, round)))
        models->scores = fit_again(fitting, round, models->labels, err);
    return models->scores ? 0 : -1;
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

/* Of the call's ids. Caller frees. */
static uint32_t *read_groups(const call_t *call, err_t *err)
{
    paging_t paging = {.list = "ids", .window = IDS_AT_ONCE};
    OWNED(store_reply) *reply = pages_wait(
        call->store, &(store_call_t){"groups_of_ids", call->project, call->params}, &paging, err);
    if (!reply)
        return NULL;
    const json_t *listed = json_object_get(reply->result, "groups");
    uint32_t *groups = g_new(uint32_t, json_array_size(listed) + 1);
    for (size_t i = 0; i < json_array_size(listed); i++)
        groups[i] = (uint32_t)json_integer_value(json_array_get(listed, i));
    return groups;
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
    errand_t errand = errand_of(call);
    return embedding_of_texts(&errand, model->vectors, items->texts, model->space->dense_dim, err);
}

/* A strategy without keys ranks by draw. */
static float score_of(const fit_t *fit, float key, uint64_t fingerprint)
{
    if (!isfinite(key))
        return BLANK_SCORE;
    return fit->strategy->score ? -key
                                : 1 - (float)(rng_mix(fit->seed, fingerprint) >> 40) / 0x1p24F;
}

static json_t *describe_decision(const decisions_t *decisions, size_t i, const strings_t *classes)
{
    json_t *label = target_json(decisions->labels, i, classes);
    if (!task_type(decisions->labels->task)->has_classes)
        return json_pack("{s:o}", "value", label);
    /* For a text that is out of scope, the label is right at most where that is wrong. */
    bool outside = decisions->out_of_scope[i];
    float confidence = outside ? 1 - decisions->confidence[i] : decisions->confidence[i];
    return json_pack("{s:o, s:o, s:o*}", "label", label, "confidence",
                     prediction_number(confidence), "out_of_scope", outside ? json_true() : NULL);
}

static int add_predictions(const call_t *call, const models_t *models, const shard_t *items,
                           json_t *predictions, err_t *err)
{
    const round_model_t *model = models->scores;
    const labeler_t *labeler = models->labels->labeler;
    OWNED(features) *features = features_new(items->texts, model->space->sparse);
    if (model->vectors && !(features->vectors = vectors_of(call, model, items, err)))
        return -1;
    if (!features_cover(features, model->space))
        return err_set(err, ERR_CONFLICT, "the encoder is no longer the one that the round used");
    const fit_t *fit = model->fit;
    g_autofree float *keys = g_new(float, items->n);
    round_keys(&model->spec, fit, model->space, features, keys);
    OWNED(rows) *rows = space_rows(model->space);
    features_expand(features, model->space, NULL, items->n, rows);
    examples_t examples = {.rows = rows, .fingerprints = features->fingerprints};
    g_autofree uint32_t *groups = NULL;
    if (labeler->advice && json_object_get(call->params, "ids") &&
        !(groups = read_groups(call, err)))
        return -1;
    OWNED(decisions) *decisions = labeler_can_decide(labeler)
                                      ? project_model_decide(models->labels, &examples, groups)
                                      : NULL;
    for (size_t i = 0; i < items->n; i++) {
        json_t *prediction =
            decisions ? describe_decision(decisions, i, models->labels->classes) : json_object();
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
        errand_t errand = errand_of(call);
        g_auto(models_t) models = {0};
        if (open_models(&errand, latest, &models, err) < 0 ||
            add_predictions(call, &models, items, predictions, err) < 0)
            return NULL;
        round = models.scores->round;
    }
    return json_pack("{s:I, s:O}", "round", (json_int_t)round, "predictions", predictions);
}
