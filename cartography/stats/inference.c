#include "cartography/stats/inference.h"

#include "cartography/stats/describe.h"

#include <math.h>

enum {
    RESAMPLES = 1000,
    ASO_STEPS = 200, /* quantiles at which two samples are compared */
};

/* The regularized incomplete beta function by its continued fraction (DLMF 8.17.22). */
static double incomplete_beta(double x, double a, double b)
{
    if (x <= 0)
        return 0;
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(1 - x, b, a);
    double tail = 1;
    for (int step = 300; step >= 0; step--) {
        double m = step;
        double even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2));
        double odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1));
        tail = 1 + odd / (1 + even / tail);
    }
    int sign;
    double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
    return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * tail);
}

double stats_t_p_value(double t, double freedom)
{
    return incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5);
}

/* The t whose two-sided p-value is `p`. Infinite freedom gives the normal distribution's. */
static double critical_value(double p, double freedom)
{
    double low = 0, high = 1024;
    while (high - low > 1e-9) {
        double t = (low + high) / 2;
        double tails = isinf(freedom) ? erfc(t / G_SQRT2) : stats_t_p_value(t, freedom);
        *(tails > p ? &low : &high) = t;
    }
    return low;
}

interval_t stats_t_interval(const double *x, size_t n)
{
    double mean = stats_mean(x, n);
    if (n < 2)
        return (interval_t){mean, NAN, NAN};
    double half = critical_value(0.05, (double)(n - 1)) * stats_deviation(x, n) / sqrt((double)n);
    return (interval_t){mean, mean - half, mean + half};
}

interval_t stats_bootstrap(statistic_fn *statistic, const void *context, size_t n, size_t resamples,
                           rng_t *rng)
{
    g_autofree uint32_t *which = g_new(uint32_t, n);
    for (size_t i = 0; i < n; i++)
        which[i] = (uint32_t)i;
    double estimate = statistic(context, which, n);

    g_autofree double *values = g_new(double, resamples);
    size_t kept = 0;
    for (size_t r = 0; r < resamples; r++) {
        for (size_t i = 0; i < n; i++)
            which[i] = (uint32_t)rng_below(rng, n);
        values[kept] = statistic(context, which, n);
        kept += isnan(values[kept]) ? 0 : 1;
    }
    return (interval_t){estimate, stats_quantile(values, kept, 0.025),
                        stats_quantile(values, kept, 0.975)};
}

static double *gather(const double *x, const uint32_t *which, size_t n)
{
    double *picked = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        picked[i] = x[which[i]];
    return picked;
}

static double mean_or_pearson(const void *context, const uint32_t *which, size_t n)
{
    const double *const *columns = context;
    g_autofree double *x = gather(columns[0], which, n);
    if (!columns[1])
        return stats_mean(x, n);
    g_autofree double *y = gather(columns[1], which, n);
    return stats_pearson(x, y, n);
}

interval_t stats_bootstrap_of(const double *x, const double *y, size_t n, rng_t *rng)
{
    return stats_bootstrap(mean_or_pearson, (const double *[]){x, y}, n, RESAMPLES, rng);
}

double stats_paired_test(const double *a, const double *b, size_t n)
{
    if (n < 2)
        return NAN;
    g_autofree double *differences = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        differences[i] = a[i] - b[i];
    double mean = stats_mean(differences, n);
    double error = stats_deviation(differences, n) / sqrt((double)n);
    return mean == 0 ? 1 : stats_t_p_value(mean / error, (double)(n - 1));
}

double stats_welch_test(const double *a, const double *b, size_t n, interval_t *difference)
{
    double mean = stats_mean(a, n) - stats_mean(b, n);
    *difference = (interval_t){mean, NAN, NAN};
    if (n < 2)
        return NAN;
    double x = pow(stats_deviation(a, n), 2), y = pow(stats_deviation(b, n), 2);
    double error = sqrt((x + y) / (double)n);
    double freedom = (double)(n - 1) * (error > 0 ? pow(x + y, 2) / (x * x + y * y) : 1);
    double half = critical_value(0.05, freedom) * error;
    *difference = (interval_t){mean, mean - half, mean + half};
    return mean == 0 ? 1 : stats_t_p_value(mean / error, freedom);
}

void stats_holm(double *p, size_t n)
{
    g_autofree double *keys = g_new(double, n);
    size_t tests = 0;
    for (size_t i = 0; i < n; i++) {
        keys[i] = isnan(p[i]) ? INFINITY : p[i];
        tests += isnan(p[i]) ? 0 : 1;
    }
    g_autofree uint32_t *order = stats_order(keys, n);
    double so_far = 0;
    for (size_t i = 0; i < tests; i++) {
        so_far = fmax(so_far, fmin(1, (double)(tests - i) * p[order[i]]));
        p[order[i]] = so_far;
    }
}

/* The part of the squared Wasserstein distance that lies where b's quantile is above a's. */
static double violation_ratio(const double *a, size_t n_a, const double *b, size_t n_b)
{
    g_autofree double *sorted_a = stats_sorted(a, n_a), *sorted_b = stats_sorted(b, n_b);
    double violation = 0, total = 0;
    for (size_t step = 0; step < ASO_STEPS; step++) {
        double q = ((double)step + 0.5) / ASO_STEPS;
        double gap = sorted_b[(size_t)(q * (double)n_b)] - sorted_a[(size_t)(q * (double)n_a)];
        total += gap * gap;
        violation += gap > 0 ? gap * gap : 0;
    }
    return total > 0 ? violation / total : 0.5;
}

static double *resample(const double *x, size_t n, rng_t *rng)
{
    double *drawn = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        drawn[i] = x[rng_below(rng, n)];
    return drawn;
}

double stats_aso(const double *a, size_t n_a, const double *b, size_t n_b, double confidence,
                 rng_t *rng)
{
    if (n_a < 2 || n_b < 2)
        return NAN;
    double ratios[RESAMPLES];
    for (size_t r = 0; r < RESAMPLES; r++) {
        g_autofree double *again_a = resample(a, n_a, rng), *again_b = resample(b, n_b, rng);
        ratios[r] = violation_ratio(again_a, n_a, again_b, n_b);
    }
    double z = critical_value(2 * (1 - confidence), INFINITY);
    return fmin(1, violation_ratio(a, n_a, b, n_b) + z * stats_deviation(ratios, RESAMPLES));
}
