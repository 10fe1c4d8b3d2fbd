#include "cartography/model/quality.h"

#include "cartography/learn/outputs.h"
#include "cartography/stats/describe.h"

const char *metric_name(metric_t metric)
{
    static const char *const names[N_METRICS] = {"accuracy", "macro_f1", "micro_f1", "pearson",
                                                 "spearman", "rmse",     "mae"};
    return names[metric];
}

bool metric_suits(metric_t metric, task_t task)
{
    /* With one class an item, micro F1 is the accuracy over again. */
    if (metric == METRIC_MICRO_F1)
        return task == TASK_MULTILABEL;
    return (metric >= METRIC_PEARSON) == (task == TASK_REGRESS);
}

tally_t *metric_tallies(const targets_t *truth, const float *outputs)
{
    uint32_t width = truth->width;
    if (truth->task == TASK_CLASSIFY) {
        g_autofree uint32_t *predicted = g_new(uint32_t, truth->n);
        for (size_t i = 0; i < truth->n; i++)
            predicted[i] = outputs_best(outputs + i * width, width);
        return metrics_tally(truth->classes, predicted, truth->n, width);
    }
    tally_t *tallies = g_new0(tally_t, width);
    for (size_t i = 0; i < truth->n * width; i++) {
        bool predicted = outputs[i] > 0, present = truth->values[i] > 0;
        tallies[i % width].hits += predicted && present;
        tallies[i % width].predicted += predicted;
        tallies[i % width].support += present;
    }
    return tallies;
}

static double exact_share(const targets_t *truth, const float *outputs)
{
    size_t exact = 0;
    for (size_t i = 0; i < truth->n; i++) {
        size_t at = i * truth->width, end = at + truth->width;
        while (at < end && (outputs[at] > 0) == (truth->values[at] > 0))
            at++;
        exact += at == end;
    }
    return (double)exact / (double)truth->n;
}

static double score_metric(metric_t metric, const targets_t *truth, const float *outputs)
{
    static double (*const functions[N_METRICS])(const double *, const double *, size_t) = {
        [METRIC_PEARSON] = stats_pearson,
        [METRIC_SPEARMAN] = stats_spearman,
        [METRIC_RMSE] = metrics_rmse,
        [METRIC_MAE] = metrics_mae,
    };
    g_autofree double *scores = stats_widen(truth->values, truth->n);
    g_autofree double *predicted = stats_widen(outputs, truth->n);
    return functions[metric](scores, predicted, truth->n);
}

double metric_value(metric_t metric, const targets_t *truth, const float *outputs)
{
    g_assert((metric >= METRIC_PEARSON) == (truth->task == TASK_REGRESS));
    if (truth->task == TASK_REGRESS)
        return score_metric(metric, truth, outputs);
    if (metric == METRIC_ACCURACY && truth->task == TASK_MULTILABEL)
        return exact_share(truth, outputs);
    g_autofree tally_t *tallies = metric_tallies(truth, outputs);
    return metric == METRIC_MACRO_F1 ? metrics_macro_f1(tallies, truth->width)
                                     : metrics_micro_f1(tallies, truth->width);
}
