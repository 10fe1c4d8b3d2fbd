/* The commands that train and use models. */
#pragma once

#include "sampler/console/command.h"
#include "sampler/console/model_file.h"

extern const command_t train_command, evaluate_command, predict_command, moderate_command;
