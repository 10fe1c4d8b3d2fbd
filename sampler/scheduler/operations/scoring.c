#include "sampler/scheduler/operations/scoring.h"

#include "cartography/base/rng.h"
#include "cartography/round/round.h"
#include "sampler/formats/targets.h"
#include "sampler/scheduler/training/embedding.h"
#include "sampler/scheduler/training/fitting.h"
#include "sampler/store/rounds.h"
#include "sampler/store/vectors.h"
#include "workers/models/trained.h"

#include <math.h>

/* Below any strategy's score, for a text with nothing to learn from. */
static const float BLANK_SCORE = -1e6F;

/* For a round that ran on another server, or before a restart. Its labels, options and space
 * decide its model, and they are far smaller. */
static round_model_t *fit_again(const errand_t *errand, err_t *err)
{
    OWNED(stored_round) *stored =
        store_read_round(errand->workshop->store, errand->project, ROUND_LATEST, err);
    OWNED(fitting) *fitting = stored ? fitting_of_round(errand, stored, err) : NULL;
    if (!fitting)
        return NULL;
    g_auto(job_request_t) request = fitting_request(fitting, "fit");
    OWNED(message) *reply = fitting_run_here(&request, fit_job_with, NULL, err);
    fit_t *fit = reply ? fitting_read_fit(fitting, reply, err) : NULL;
    if (!fit)
        return NULL;
    const pool_view_t *view = fitting->view;
    round_model_t *model = round_model_new(params_int(stored->record, "round"), fitting->options,
                                           fitting->classes, view->space, view->vectors, fit);
    pool_notes_keep_model(view->notes, model);
    return model;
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
        errand_t errand = errand_of(call);
        OWNED(pool_notes) *notes = workshop_notes(errand.workshop, params_string(latest, "uid"));
        OWNED(round_model) *model = pool_notes_model(notes, round);
        if (!model && !(model = fit_again(&errand, err)))
            return NULL;
        if (add_predictions(call, model, items, predictions, err) < 0)
            return NULL;
        round = model->round;
    }
    return json_pack("{s:I, s:O}", "round", (json_int_t)round, "predictions", predictions);
}
