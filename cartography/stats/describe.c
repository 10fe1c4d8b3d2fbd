#include "cartography/stats/describe.h"

#include <math.h>

double stats_mean(const double *x, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i];
    return n ? sum / (double)n : NAN;
}

/* Tested apart, because the rounded mean of equal values need not equal them. */
static bool is_constant(const double *x, size_t n)
{
    for (size_t i = 1; i < n; i++)
        if (x[i] != x[0])
            return false;
    return true;
}

static double sum_of_products(const double *x, const double *y, size_t n)
{
    double mean_x = stats_mean(x, n), mean_y = stats_mean(y, n), sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += (x[i] - mean_x) * (y[i] - mean_y);
    return sum;
}

double stats_deviation(const double *x, size_t n)
{
    if (n < 2)
        return NAN;
    return is_constant(x, n) ? 0 : sqrt(sum_of_products(x, x, n) / (double)(n - 1));
}

double stats_skewness(const double *x, size_t n)
{
    if (is_constant(x, n))
        return NAN;
    double mean = stats_mean(x, n), third = 0;
    for (size_t i = 0; i < n; i++)
        third += pow(x[i] - mean, 3);
    return third / (double)n / pow(sum_of_products(x, x, n) / (double)n, 1.5);
}

double stats_quantile_sorted(const double *sorted, size_t n, double q)
{
    if (!n)
        return NAN;
    double position = q * (double)(n - 1);
    size_t below = (size_t)position, above = MIN(below + 1, n - 1);
    return sorted[below] + (position - (double)below) * (sorted[above] - sorted[below]);
}

double stats_quantile(const double *x, size_t n, double q)
{
    g_autofree double *sorted = stats_sorted(x, n);
    return stats_quantile_sorted(sorted, n, q);
}

double stats_pearson(const double *x, const double *y, size_t n)
{
    if (is_constant(x, n) || is_constant(y, n))
        return NAN;
    double r = sum_of_products(x, y, n) / sqrt(sum_of_products(x, x, n) * sum_of_products(y, y, n));
    return CLAMP(r, -1, 1);
}

double stats_spearman(const double *x, const double *y, size_t n)
{
    g_autofree double *ranks_x = stats_ranks(x, n), *ranks_y = stats_ranks(y, n);
    return stats_pearson(ranks_x, ranks_y, n);
}

double *stats_widen(const float *x, size_t n)
{
    double *wide = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        wide[i] = x[i];
    return wide;
}

double *stats_sorted(const double *x, size_t n)
{
    g_autofree uint32_t *order = stats_order(x, n);
    double *sorted = g_new0(double, n);
    for (size_t i = 0; i < n; i++)
        sorted[i] = x[order[i]];
    return sorted;
}

static int compare_positions(const void *a, const void *b, void *values)
{
    const double *x = values;
    double first = x[*(const uint32_t *)a], second = x[*(const uint32_t *)b];
    return (first > second) - (first < second);
}

uint32_t *stats_order(const double *x, size_t n)
{
    uint32_t *order = g_new(uint32_t, MAX(n, 1));
    for (size_t i = 0; i < n; i++)
        order[i] = (uint32_t)i;
    g_qsort_with_data(order, (int)n, sizeof *order, compare_positions, (void *)x); /* stable */
    return order;
}

double *stats_ranks(const double *x, size_t n)
{
    g_autofree uint32_t *order = stats_order(x, n);
    double *ranks = g_new0(double, n);
    for (size_t first = 0, end = 0; first < n; first = end) {
        for (end = first + 1; end < n && x[order[end]] == x[order[first]];)
            end++;
        for (size_t i = first; i < end; i++)
            ranks[order[i]] = (double)(first + 1 + end) / 2;
    }
    return ranks;
}
