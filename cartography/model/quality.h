/* How well a model's outputs agree with the targets. */
#pragma once

#include "cartography/learn/targets.h"
#include "cartography/stats/metrics.h"

typedef enum {
    METRIC_ACCURACY, /* with several labels: the share of items that have all of them right */
    METRIC_MACRO_F1,
    METRIC_MICRO_F1,
    METRIC_PEARSON,
    METRIC_SPEARMAN,
    METRIC_RMSE,
    METRIC_MAE,
    N_METRICS
} metric_t;

const char *metric_name(metric_t metric);
bool metric_suits(metric_t metric, task_t task);
/* `outputs` is truth->n x width. NaN where it is undefined. */
double metric_value(metric_t metric, const targets_t *truth, const float *outputs);
/* One tally for each class. Caller frees. */
tally_t *metric_tallies(const targets_t *truth, const float *outputs);
