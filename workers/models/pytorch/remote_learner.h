/* A learner whose training runs in the PyTorch worker. */
#pragma once

#include "cartography/base/progress.h"
#include "cartography/learn/learner.h"
#include "proto/message.h"

#define BILSTM_PREFIX "bilstm:"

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

/* Fine-tunes `network`; or, after BILSTM_PREFIX, trains a BiLSTM over that file's word vectors. */
learner_t *remote_learner_new(const char *network, const learner_options_t *options, err_t *err);
