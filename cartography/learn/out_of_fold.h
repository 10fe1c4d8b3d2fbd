/* Out-of-fold training dynamics: how items behave under models that never trained on them. */
#pragma once

#include "cartography/learn/learner.h"

typedef struct {
    uint32_t folds, epochs, width;
    size_t n_labeled, n_probe;
    float *held_out; /* epochs x n_labeled x width, each item under the model that lacked it */
    float *probe;    /* folds x epochs x n_probe x width */
} out_of_fold_t;

/* Trains the folds on all cores. `labeled` has at least two items, and `probe` may be NULL. */
out_of_fold_t *out_of_fold_new(const learner_t *learner, const examples_t *labeled,
                               const examples_t *probe, uint32_t folds, uint32_t epochs,
                               uint64_t seed, err_t *err);
void out_of_fold_destroy(out_of_fold_t **self_p);
