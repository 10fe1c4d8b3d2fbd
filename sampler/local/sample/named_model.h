/* The model that `sample` starts from the names of the classes. */
#pragma once

#include "cartography/learn/linear.h"
#include "sampler/local/sample/dataset.h"

/* For round_spec_t. Sets `*model` to NULL where the dataset has no names. */
int named_model_train(const dataset_t *dataset, uint64_t seed, const progress_t *progress,
                      linear_t **model, err_t *err);
