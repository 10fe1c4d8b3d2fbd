/* The rows that an evaluation prints: a metric's median and deviation over the seeds. */
#pragma once

#include "cartography/model/evaluation.h"

#include <jansson.h>

/* A metric of one run's outputs. */
typedef double measure_fn(const targets_t *truth, const float *outputs, const void *context);

/* A new {metric, median, deviation}, from a value for each run. */
json_t *measure_row(const char *name, const double *values, size_t runs);
/* Adds {low, high}. Returns `row`. */
json_t *measure_set_interval(json_t *row, interval_t interval);
/* With {baseline}: what always giving the commonest class or the mean score achieves. */
json_t *measure_by(const char *name, const evaluation_t *evaluation, measure_fn *measure,
                   const void *context);
/* The same with the interval, for a metric of the library's, multiplied by `unit`. */
json_t *measure_metric(const evaluation_t *evaluation, metric_t metric, double unit);
