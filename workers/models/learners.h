/* What `--learner` opens: the built-in learner, or a network in the PyTorch worker. */
#pragma once

#include "cartography/base/progress.h"
#include "cartography/learn/learner.h"
#include "proto/message.h"

#define BILSTM_PREFIX "bilstm:"

/* The help of a `--learner` option. */
#define LEARNER_HELP                                                                            \
    "The model whose training is watched: sgd; or, through the PyTorch worker, a Hugging Face " \
    "encoder to fine-tune (a name or a folder) or bilstm:WORD_VECTORS"

typedef struct {
    /* Has one of a service's workers run a job, borrowing the arguments, and returns its reply.
     * Where this is NULL, a PyTorch worker is started as a private child when it is first needed,
     * as one always is to keep or apply a model. */
    message_t *(*run)(void *context, const char *kind, json_t *params, GPtrArray *frames,
                      err_t *err);
    void *context;
    const progress_t *progress; /* may be NULL; called on the thread that teaches */
    double rate;                /* the learning rate, or 0 for the network's own */
} learner_options_t;

/* A NULL name is "sgd". `options` may be NULL; what it points to must outlive the learner.
 * Release with learner_destroy, or declare it OWNED(learner). */
learner_t *learner_open(const char *name, const learner_options_t *options, err_t *err);

/* `name` with a path made absolute, for a process with another working folder. Caller frees. */
char *learner_absolute_name(const char *name);
