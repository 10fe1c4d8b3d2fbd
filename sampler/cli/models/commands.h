/* The commands that train and use models, and what they share. */
#pragma once

#include "sampler/console/command.h"
#include "workers/models/trained.h"

extern const command_t train_command, evaluate_command, predict_command, moderate_command;

/* --encoder, for a model whose encoder has moved. */
extern const param_t model_file_options[];
trained_t *model_file_open(const char *path, const json_t *options, err_t *err);
