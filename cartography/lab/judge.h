/* The model that measures what a trial's labels are worth. It is the same for every strategy. */
#pragma once

#include "cartography/lab/protocol.h"
#include "cartography/strategies/options.h"

/* Results on the test set. The last two are NaN for scores. */
typedef struct {
    double headline; /* see MEASURE_HEADLINE */
    double macro_f1;
    double rare_recall; /* the mean over the rare classes; NaN where there are none */
} verdict_t;

/* Trains the protocol's judge on the labels, or measures `spec->model` where there is one. Without
 * either it always answers the first class, no class or 0. */
verdict_t judge_labels(const testbed_t *testbed, const protocol_t *protocol,
                       const round_spec_t *spec, const examples_t *labeled);
