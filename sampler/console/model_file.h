/* Opens the model file that a command was given. */
#pragma once

#include "cartography/base/param.h"
#include "workers/models/trained.h"

/* --encoder, for a model whose encoder has moved. */
extern const param_t model_file_options[];
trained_t *model_file_open(const char *path, const json_t *options, err_t *err);
