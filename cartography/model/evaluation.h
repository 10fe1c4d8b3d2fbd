/* How well a way of training does on examples that it has not seen. */
#pragma once

#include "cartography/base/progress.h"
#include "cartography/model/predictor.h"
#include "cartography/model/quality.h"
#include "cartography/stats/inference.h"

typedef struct {
    const examples_t *examples;
    const uint32_t *groups; /* as in folds.h; may be NULL */
    const examples_t *test; /* with targets of the same width; NULL to cross-validate */
    uint32_t folds;         /* without `test`; at least 2 */
    uint32_t seeds;         /* runs, at least 1. Each has its own folds and training seed. */
    const progress_t *progress;
} test_plan_t;

/* Outputs for the tested examples: those of `test`, or all, each from the fold that held it out. */
typedef struct {
    targets_t *truth;
    uint32_t *groups; /* of the tested examples: what an interval resamples */
    uint32_t runs;
    float *outputs; /* runs x truth->n x width */
    /* The same for always giving the training examples' commonest answer or mean score. */
    float *baseline;
} evaluation_t;

evaluation_t *evaluation_run(const training_t *training, const test_plan_t *plan, err_t *err);
/* The part that concerns the n tested examples at `which`. */
evaluation_t *evaluation_select(const evaluation_t *self, const uint32_t *which, size_t n);
void evaluation_destroy(evaluation_t **self_p);

typedef struct {
    double mean, median, deviation; /* over the runs; the deviation of one run is NaN */
    double low, high;               /* the mean's 95% bootstrap interval, over groups */
    double baseline;                /* NaN for a correlation */
} summary_t;

summary_t evaluation_summarize(const evaluation_t *self, metric_t metric);
/* By how much the mean exceeds the baseline's, with its paired 95% bootstrap interval. */
interval_t evaluation_gain(const evaluation_t *self, metric_t metric);
