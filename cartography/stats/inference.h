/* Intervals and tests: whether a difference is real. */
#pragma once

#include "cartography/base/rng.h"

typedef struct {
    double estimate, low, high;
} interval_t;

/* The mean with its 95% Student interval. The bounds are NaN for fewer than two values. */
interval_t stats_t_interval(const double *x, size_t n);

/* A statistic of the n cases at `which`, where cases repeat. It may be NaN. */
typedef double statistic_fn(const void *context, const uint32_t *which, size_t n);
/* The statistic of all n cases with its 95% percentile interval. NaN resamples are left out. */
interval_t stats_bootstrap(statistic_fn *statistic, const void *context, size_t n, size_t resamples,
                           rng_t *rng);
/* Ready-made: the mean of x where y is NULL, else Pearson's correlation of x and y. */
interval_t stats_bootstrap_of(const double *x, const double *y, size_t n, rng_t *rng);

/* The two-sided p-value of Student's t with `freedom` degrees of freedom. */
double stats_t_p_value(double t, double freedom);
/* The two-sided p-value of the paired t-test. NaN for fewer than two pairs. */
double stats_paired_test(const double *a, const double *b, size_t n);
/* The two-sided p-value of Welch's t-test, for n values each that do not come in pairs. Also gives
 * the difference of the means with its 95% interval. NaN for fewer than two each. */
double stats_welch_test(const double *a, const double *b, size_t n, interval_t *difference);
/* Holm's correction of n p-values, in place. NaN stays, and is not counted as a comparison. */
void stats_holm(double *p, size_t n);

/* Almost Stochastic Order (Dror, Shlomov and Reichart 2019): an upper bound, at the given
 * confidence, on how far a's scores are from dominating b's. 0 is full dominance, under 0.2 is
 * usually called better, and 0.5 or more is no evidence. NaN for fewer than two scores each. */
double stats_aso(const double *a, size_t n_a, const double *b, size_t n_b, double confidence,
                 rng_t *rng);
