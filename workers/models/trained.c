#include "workers/models/trained.h"

#include "cartography/learn/outputs.h"
#include "workers/models/learners.h"

#include <math.h>

static int open_featurizer(trained_t *self, const char *moved, err_t *err)
{
    const model_t *model = self->model;
    const char *spec = model->encoder && moved ? moved : model->encoder;
    self->featurizer = featurizer_new(feature_choice_of(model->space, spec), self->progress, err);
    if (!self->featurizer)
        return err_prefix(err, "the model's encoder");
    const encoder_t *encoder = self->featurizer->encoder;
    if (encoder && (!g_str_equal(encoder_identity(encoder), model->encoder_identity) ||
                    encoder_dimension(encoder) != model->space->dense_dim))
        return err_set(err, ERR_INPUT,
                       "%s differs from the encoder that the model was trained with", spec);
    return 0;
}

static int open_network(trained_t *self, const char *vectors, err_t *err)
{
    g_autofree char *name =
        vectors ? g_strconcat(BILSTM_PREFIX, vectors, NULL) : g_strdup(self->model->learner);
    self->learner = learner_open(name, &(learner_options_t){.progress = self->progress}, err);
    if (!self->learner)
        return err_prefix(err, "the model's learner");
    return self->learner->apply ? 0 : err_set(err, ERR_INPUT, "damaged model");
}

trained_t *trained_open(GBytes *file, const char *encoder, const progress_t *progress, err_t *err)
{
    OWNED(trained) *self = g_new0(trained_t, 1);
    self->progress = progress;
    const model_t *model = self->model =
        model_unpack(g_bytes_get_data(file, NULL), g_bytes_get_size(file), err);
    if (!model)
        return NULL;
    bool reads_vectors = model->learner && g_str_has_prefix(model->learner, BILSTM_PREFIX);
    if (encoder && !model->encoder && !reads_vectors) {
        err_set(err, ERR_USAGE, "the model was trained without an encoder");
        return NULL;
    }
    if (open_featurizer(self, encoder, err) < 0 ||
        (model->learner && open_network(self, reads_vectors ? encoder : NULL, err) < 0))
        return NULL;
    return g_steal_pointer(&self);
}

void trained_destroy(trained_t **self_p)
{
    trained_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    model_destroy(&self->model);
    featurizer_destroy(&self->featurizer);
    learner_destroy(&self->learner);
    g_free(self);
}

static int check_given(const model_t *model, const vectors_t *given, err_t *err)
{
    uint32_t wanted = model->encoder ? 0 : model->space->dense_dim;
    if (wanted == (given ? given->dim : 0))
        return 0;
    if (!wanted)
        return err_set(err, ERR_USAGE, "the model was trained without --vectors");
    return err_set(err, ERR_USAGE, "the model needs --vectors with %u columns, as in its training",
                   wanted);
}

float *trained_apply(const trained_t *self, const strings_t *texts, const vectors_t *given,
                     err_t *err)
{
    if (check_given(self->model, given, err) < 0)
        return NULL;
    OWNED(examples) *examples = featurizer_examples(self->featurizer, texts, given,
                                                    &self->model->space, self->progress, err);
    if (!examples)
        return NULL;
    examples_t with_texts = *examples;
    with_texts.texts = (strings_t *)texts; /* only read */
    return predictor_apply(self->model->predictor, self->learner, &with_texts, err);
}

json_t *trained_predict(const trained_t *self, const strings_t *texts, const vectors_t *given,
                        bool all, err_t *err)
{
    const model_t *model = self->model;
    g_autofree float *outputs = trained_apply(self, texts, given, err);
    json_t *predictions = outputs ? json_array() : NULL;
    for (size_t i = 0; outputs && i < texts->n; i++)
        json_array_append_new(predictions,
                              model_prediction_json(model, outputs + i * model_width(model), all));
    return predictions;
}

json_t *prediction_number(float value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return json_real(g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.6g", value), NULL));
}

json_t *target_json(const targets_t *targets, size_t i, const strings_t *classes)
{
    const task_type_t *type = task_type(targets->task);
    if (!type->has_classes)
        return prediction_number(targets->values[i]);
    if (!type->several)
        return json_string(strings_get(classes, targets->classes[i]));
    json_t *names = json_array();
    for (size_t c = 0; c < targets->width; c++)
        if (targets_value(targets, i, c) > 0)
            json_array_append_new(names, json_string(strings_get(classes, c)));
    return names;
}

/* `calibration` is NULL for outputs that are no logits. */
static json_t *describe(task_t task, const strings_t *classes, const float *outputs,
                        const calibration_t *calibration, bool all)
{
    bool probabilistic = calibration != NULL;
    const task_type_t *type = task_type(task);
    if (!type->has_classes)
        return json_pack("{s:o}", "value", prediction_number(outputs[0]));
    uint32_t width = (uint32_t)classes->n;
    g_autofree float *chances = g_new(float, width);
    type->activate(outputs, width, chances);
    OWNED(targets) *predicted = targets_new(task, 1, width);
    float confidence = calibration_decide(calibration, chances, predicted, 0);
    json_t *label = target_json(predicted, 0, classes);
    json_t *by_class = probabilistic && all ? json_object() : NULL;
    for (uint32_t c = 0; by_class && c < width; c++)
        json_object_set_new(by_class, strings_get(classes, c), prediction_number(chances[c]));
    return json_pack("{s:o, s:o*, s:o*}", "label", label, "confidence",
                     probabilistic ? prediction_number(confidence) : NULL, "probabilities",
                     by_class);
}

json_t *prediction_json(task_t task, const strings_t *classes, const float *outputs,
                        bool probabilistic, bool all)
{
    return describe(task, classes, outputs, probabilistic ? &(calibration_t){0} : NULL, all);
}

json_t *model_prediction_json(const model_t *model, const float *outputs, bool all)
{
    predictor_t *predictor = model->predictor;
    bool probabilistic = predictor_is_probabilistic(predictor);
    return describe(model->task, model->classes, outputs,
                    probabilistic ? predictor_calibration(predictor) : NULL, all);
}
