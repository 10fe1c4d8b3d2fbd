/* A learner whose training runs in the PyTorch worker. */
#pragma once

#include "workers/models/encoders/encoder.h"
#include "workers/models/learners.h"

/* Fine-tunes `network`; or, given `words`, which it takes, trains a BiLSTM over them. */
learner_t *remote_learner_new(const char *network, encoder_t *words,
                              const learner_options_t *options);
