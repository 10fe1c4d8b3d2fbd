/* Summaries of samples. Each gives NaN where it is undefined, such as the mean of nothing or the
 * correlation with a constant. Inputs hold no NaN. */
#pragma once

#include "cartography/base/base.h"

double stats_mean(const double *x, size_t n);
/* The sample standard deviation, which divides by n - 1. */
double stats_deviation(const double *x, size_t n);
/* The third central moment over the second to the power 1.5, as scipy.stats.skew. */
double stats_skewness(const double *x, size_t n);
/* For q in [0, 1], interpolated linearly, as numpy.quantile. `x` need not be sorted. */
double stats_quantile(const double *x, size_t n, double q);
double stats_quantile_sorted(const double *sorted, size_t n, double q);

double stats_pearson(const double *x, const double *y, size_t n);
double stats_spearman(const double *x, const double *y, size_t n);

/* The caller frees each of these. */
double *stats_widen(const float *x, size_t n);
double *stats_sorted(const double *x, size_t n);
/* The positions of `x` from the lowest value to the highest. Ties keep their order. */
uint32_t *stats_order(const double *x, size_t n);
/* Ranks from 1 to n. Ties share the mean of theirs. */
double *stats_ranks(const double *x, size_t n);
