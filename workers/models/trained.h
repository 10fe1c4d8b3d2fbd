/* A saved model, opened together with the encoder and the learner that it needs. */
#pragma once

#include "cartography/model/model.h"
#include "workers/models/featurizer.h"

#include <jansson.h>

typedef struct {
    model_t *model;
    featurizer_t *featurizer;
    learner_t *learner; /* or NULL */
    const progress_t *progress;
} trained_t;

/* From a model file's bytes. `encoder`, unless NULL, says where the model's encoder or word
 * vectors are now. `progress` may be NULL, and must otherwise outlive the result. */
trained_t *trained_open(GBytes *file, const char *encoder, const progress_t *progress, err_t *err);
void trained_destroy(trained_t **self_p);

/* texts->n x model_width outputs. Caller frees. `given` is NULL, or the texts' vectors for a model
 * that was trained on the user's own. */
float *trained_apply(const trained_t *self, const strings_t *texts, const vectors_t *given,
                     err_t *err);

/* A new array with a prediction_json for each text. */
json_t *trained_predict(const trained_t *self, const strings_t *texts, const vectors_t *given,
                        bool all, err_t *err);

/* One item's outputs as a new object: {value} for a score; else {label}, which is an array for
 * several labels, with {confidence} and, if `all`, {probabilities} where the model has them. */
json_t *prediction_json(task_t task, const strings_t *classes, const float *outputs,
                        bool probabilistic, bool all);
/* The same with the model's calibrated confidence. */
json_t *model_prediction_json(const model_t *model, const float *outputs, bool all);
/* Item i's target as a new class name, array of names, or number. */
json_t *target_json(const targets_t *targets, size_t i, const strings_t *classes);
/* A float as JSON, without digits that it does not have. */
json_t *prediction_number(float value);
