#include "cartography/stats/metrics.h"

#include "cartography/stats/describe.h"

#include <math.h>

static double share(size_t part, size_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

double tally_precision(tally_t self)
{
    return share(self.hits, self.predicted);
}

double tally_recall(tally_t self)
{
    return share(self.hits, self.support);
}

double tally_f1(tally_t self)
{
    return share(2 * self.hits, self.predicted + self.support);
}

tally_t *metrics_tally(const uint32_t *truth, const uint32_t *predicted, size_t n, size_t n_classes)
{
    tally_t *tallies = g_new0(tally_t, n_classes);
    for (size_t i = 0; i < n; i++) {
        tallies[truth[i]].support++;
        tallies[predicted[i]].predicted++;
        tallies[truth[i]].hits += truth[i] == predicted[i];
    }
    return tallies;
}

double metrics_macro_f1(const tally_t *tallies, size_t n_classes)
{
    double sum = 0;
    size_t seen = 0;
    for (size_t c = 0; c < n_classes; c++) {
        sum += tally_f1(tallies[c]);
        seen += tallies[c].predicted || tallies[c].support;
    }
    return seen ? sum / (double)seen : 0;
}

double metrics_micro_f1(const tally_t *tallies, size_t n_classes)
{
    tally_t all = {0};
    for (size_t c = 0; c < n_classes; c++) {
        all.hits += tallies[c].hits;
        all.predicted += tallies[c].predicted;
        all.support += tallies[c].support;
    }
    return tally_f1(all);
}

double metrics_rmse(const double *truth, const double *predicted, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += (truth[i] - predicted[i]) * (truth[i] - predicted[i]);
    return n ? sqrt(sum / (double)n) : NAN;
}

double metrics_mae(const double *truth, const double *predicted, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += fabs(truth[i] - predicted[i]);
    return n ? sum / (double)n : NAN;
}

double metrics_auroc(const double *scores, const bool *positive, size_t n)
{
    g_autofree double *ranks = stats_ranks(scores, n);
    double rank_sum = 0, positives = 0;
    for (size_t i = 0; i < n; i++) {
        rank_sum += positive[i] ? ranks[i] : 0;
        positives += positive[i];
    }
    double pairs = positives * ((double)n - positives);
    return pairs > 0 ? (rank_sum - positives * (positives + 1) / 2) / pairs : NAN;
}

double metrics_precision_at(const double *scores, const bool *positive, size_t n, size_t k)
{
    g_autofree uint32_t *order = stats_order(scores, n);
    size_t found = 0;
    for (size_t i = n - k; i < n; i++)
        found += positive[order[i]];
    return share(found, k);
}
