/* From files of labels, of classes and of unlabeled texts to a model. */
#pragma once

#include "sampler/local/train/trainer.h"

/* --labeled, --pool, --task and --vectors. */
extern const param_t train_files_options[];

typedef struct {
    model_t *model;
    size_t labeled, unlabeled; /* the items that it learned from */
} train_result_t;

/* `options` hold those and class_file_options, trainer_options, feature_options and read_params. */
train_result_t *train_files(const json_t *options, const progress_t *progress, err_t *err);
void train_result_destroy(train_result_t **self_p);
