#include "cartography/agreement/agreement.h"
#include "cartography/stats/describe.h"

#include <math.h>

static double distance(uint32_t a, uint32_t b, const double *scores)
{
    return scores ? (scores[a] - scores[b]) * (scores[a] - scores[b]) : a != b;
}

/* The sum of the distances over all ordered pairs of n values with these counts. */
static double total_distance(const double *counts, size_t n_values, double n, const double *scores)
{
    double sum = 0, mean = 0;
    for (size_t v = 0; scores && v < n_values; v++)
        mean += counts[v] / n * scores[v];
    for (size_t v = 0; v < n_values; v++)
        sum +=
            counts[v] * (scores ? 2 * n * (scores[v] - mean) * (scores[v] - mean) : n - counts[v]);
    return sum;
}

double krippendorff_alpha(const votes_t *votes, const double *scores)
{
    g_autofree double *counts = g_new0(double, votes->n_values);
    double observed = 0, n = 0;
    for (size_t first = 0, end; first < votes->n; first = end) {
        end = votes_item_end(votes, first);
        for (size_t a = first; a < end && end - first > 1; a++) {
            counts[votes->votes[a].value]++;
            n++;
            for (size_t b = first; b < end; b++)
                observed += distance(votes->votes[a].value, votes->votes[b].value, scores) /
                            (double)(end - first - 1);
        }
    }
    double expected = n > 0 ? total_distance(counts, votes->n_values, n, scores) / (n - 1) : 0;
    return expected > 0 ? 1 - observed / expected : NAN;
}

/* Krippendorff's ordinal distance is the squared difference of two values' mean ranks among the
 * votes that can be paired. */
double ordinal_alpha(const votes_t *votes, const double *positions)
{
    g_autofree double *paired = g_new(double, votes->n + 1);
    g_autofree uint32_t *values = g_new(uint32_t, votes->n + 1);
    size_t n = 0;
    for (size_t first = 0, end; first < votes->n; first = end) {
        end = votes_item_end(votes, first);
        for (size_t v = first; v < end && end - first > 1; v++, n++) {
            values[n] = votes->votes[v].value;
            paired[n] = positions[values[n]];
        }
    }
    if (n == 0)
        return NAN;
    g_autofree double *ranks = stats_ranks(paired, n);
    g_autofree double *scores = g_new0(double, votes->n_values);
    for (size_t i = 0; i < n; i++)
        scores[values[i]] = ranks[i];
    return krippendorff_alpha(votes, scores);
}
