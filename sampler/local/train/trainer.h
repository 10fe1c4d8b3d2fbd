/* From the options of a command that trains to a training_t and examples. */
#pragma once

#include "cartography/model/model.h"
#include "workers/models/featurizer.h"

/* --learner, --cost, --epochs, --learning-rate, --balanced and --seed. A command lists
 * feature_options beside them. */
extern const param_t trainer_options[];

typedef struct {
    training_t training;
    const char *learner_name; /* borrowed from the options */
    learner_t *learner;       /* NULL for liblinear and libsvm */
    bool reads_texts;         /* as a network does, so that its examples have no features */
    featurizer_t *featurizer;
    const progress_t *progress; /* borrowed, or NULL */
} trainer_t;

/* `has_pairs` says that the texts are LIBSVM rows. */
trainer_t *trainer_open(const json_t *options, bool has_pairs, const progress_t *progress,
                        err_t *err);
void trainer_destroy(trainer_t **self_p);

/* `given` is the texts' rows of --vectors, or NULL. Copies `targets`, which may be NULL.
 * Where *space is NULL, it is made from these texts and
 * becomes the caller's; pass it again for the texts to test on. */
examples_t *trainer_examples(const trainer_t *self, const strings_t *texts, const vectors_t *given,
                             const targets_t *targets, space_t **space, err_t *err);

/* Trains a model that has only its space, for model_pack. `groups` is as for predictor_train. */
int trainer_finish(const trainer_t *self, model_t *model, const examples_t *examples,
                   const uint32_t *groups, err_t *err);
