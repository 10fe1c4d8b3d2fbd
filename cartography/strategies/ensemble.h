/* Models trained on bootstrap samples of the labels: a strategy's `fit`, `open` and `close`. */
#pragma once

#include "cartography/strategies/strategy.h"

enum {
    ENSEMBLE_SIZE = 5
};

int ensemble_fit(const round_spec_t *spec, const examples_t *labeled, fit_t *fit, err_t *err);
void *ensemble_open(const fit_t *fit, const space_t *space);
void ensemble_close(void *state);

/* How much the members disagree, given their ENSEMBLE_SIZE x width probabilities or scores. */
typedef double disagreement_fn(task_t task, const float *opinions, uint32_t width);
/* A strategy's `score`: the most disputed rows come first. */
void ensemble_score(const shard_view_t *view, disagreement_fn *disagreement, float *keys);
