#include "cartography/strategies/choose.h"

#include "cartography/learn/outputs.h"
#include "cartography/stats/describe.h"

#include <math.h>

size_t choose_sample_size(const round_spec_t *spec, size_t n_labeled G_GNUC_UNUSED)
{
    size_t count = (size_t)spec->count;
    return MAX(count, CLAMP(10 * count, 2000, 10000));
}

size_t choose_count(const selection_t *selection)
{
    return MIN((size_t)selection->spec->count, selection->head->rows->n);
}

void choose_highest(choice_t *choice, const double *scores, size_t n, size_t limit)
{
    g_autofree double *keys = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        keys[i] = -scores[i];
    g_autofree uint32_t *order = stats_order(keys, n);
    for (size_t i = 0; i < MIN(n, limit) && scores[order[i]] > -INFINITY; i++)
        choose(choice, order[i], scores[order[i]]);
}

void choose_in_turns(choice_t *choice, const double *scores, const uint32_t *groups, size_t n)
{
    choose_highest(choice, scores, n, n);
    size_t kept = choice->n;
    g_autofree uint32_t *by_score = g_memdup2(choice->order, kept * sizeof *choice->order);
    g_autofree double *turns = g_new(double, kept), *taken = g_new0(double, TARGETS_MAX_WIDTH);
    for (size_t i = 0; i < kept; i++)
        turns[i] = taken[groups[by_score[i]]]++;
    g_autofree uint32_t *order = stats_order(turns, kept);
    for (choice->n = 0; choice->n < kept;)
        choose(choice, by_score[order[choice->n]], scores[by_score[order[choice->n]]]);
}

size_t choose_best(const double *scores, size_t n)
{
    size_t best = 0;
    for (size_t i = 1; i < n; i++)
        if (scores[i] > scores[best])
            best = i;
    return best;
}

float *choose_probabilities(const fit_t *fit, const rows_t *rows)
{
    uint32_t width = fit->model->width;
    float *outputs = g_new(float, rows->n *width);
    linear_apply(fit->model, rows, outputs);
    for (size_t i = 0; i < rows->n; i++)
        outputs_activate(fit->task, outputs + i * width, width, outputs + i * width);
    return outputs;
}

static double surprise(float p)
{
    return p <= 0 ? 0 : -p * logf(p);
}

double choose_entropy(task_t task, const float *probabilities, uint32_t width)
{
    double sum = 0;
    for (uint32_t c = 0; c < width; c++)
        sum += surprise(probabilities[c]) +
               (task == TASK_MULTILABEL ? surprise(1 - probabilities[c]) : 0);
    return sum;
}

float choose_lead(const fit_t *fit, const float *outputs, uint32_t class)
{
    float rival = fit->task == TASK_CLASSIFY ? -INFINITY : 0;
    for (uint32_t c = 0; c < fit->model->width && fit->task == TASK_CLASSIFY; c++)
        if (c != class)
            rival = MAX(rival, outputs[c]);
    return outputs[class] - rival;
}
