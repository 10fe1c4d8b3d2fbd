/* What `--learner` opens: the built-in learner, or a network in the PyTorch worker. */
#pragma once

#include "workers/models/pytorch/remote_learner.h"

/* The help of a `--learner` option. */
#define LEARNER_HELP                                                                            \
    "The model whose training is watched: sgd; or, through the PyTorch worker, a Hugging Face " \
    "encoder to fine-tune (a name or a folder) or bilstm:WORD_VECTORS"

/* A NULL name is "sgd". `options` may be NULL; what it points to must outlive the learner.
 * Release with learner_destroy, or declare it OWNED(learner). */
learner_t *learner_open(const char *name, const learner_options_t *options, err_t *err);

/* `name` with a path made absolute, for a process with another working folder. Caller frees. */
char *learner_absolute_name(const char *name);
