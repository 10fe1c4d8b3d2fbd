/* Any number of classes an item. Outputs are one logit for each class. */
#include "cartography/learn/task.h"

#include <math.h>

/* Votes that all say "none applies" agree. Votes whose classes all fall short do not. */
static bool classes_of_most(const targets_t *votes, const uint32_t *group, size_t n, targets_t *out,
                            size_t to)
{
    g_autofree float *totals = targets_total(votes, group, n);
    bool any_given = false, any_kept = false;
    for (size_t k = 0; k < votes->width; k++) {
        bool kept = totals[k] / (float)n > 0.5f;
        out->values[to * votes->width + k] = kept;
        any_given |= totals[k] > 0;
        any_kept |= kept;
    }
    return any_kept || !any_given;
}

static void sigmoids(const float *outputs, uint32_t width, float *out)
{
    for (uint32_t k = 0; k < width; k++)
        out[k] = 1 / (1 + expf(-outputs[k]));
}

static void pull(const targets_t *targets, size_t i, const float *class_weights, float *activated)
{
    for (size_t k = 0; k < targets->width; k++) {
        float wanted = targets->values[i * targets->width + k];
        float weight = class_weights && wanted > 0 ? class_weights[k] : 1;
        activated[k] = (wanted - activated[k]) * weight;
    }
}

/* A class's examples weigh as much as its counterexamples. */
static float balance(float count, float n, uint32_t width G_GNUC_UNUSED)
{
    return MAX(n - count, 1) / count;
}

static float decide(const float *activated, targets_t *out, size_t to)
{
    float least_sure = 1;
    for (size_t k = 0; k < out->width; k++) {
        out->values[to * out->width + k] = activated[k] > 0.5f;
        least_sure = fminf(least_sure, fmaxf(activated[k], 1 - activated[k]));
    }
    return least_sure;
}

static contest_t nearest_to_threshold(const float *outputs, uint32_t width)
{
    uint32_t nearest = 0;
    for (uint32_t k = 1; k < width; k++)
        if (fabsf(outputs[k]) < fabsf(outputs[nearest]))
            nearest = k;
    return (contest_t){.first = nearest, .second = nearest, .margin = fabsf(outputs[nearest])};
}

/* By the worst-predicted class. */
static grade_t judge(const targets_t *targets, size_t i, const float *outputs,
                     const float *activated G_GNUC_UNUSED, double tolerance G_GNUC_UNUSED)
{
    const float *wanted = targets->values + i * targets->width;
    double worst = INFINITY;
    for (uint32_t k = 0; k < targets->width; k++)
        worst = fmin(worst, wanted[k] > 0.5f ? outputs[k] : -outputs[k]);
    return (grade_t){.probability = 1 / (1 + exp(-worst)), .margin = worst, .correct = worst > 0};
}

const task_type_t task_multilabel = {
    .name = "multilabel",
    .has_classes = true,
    .several = true,
    .merge = classes_of_most,
    .activate = sigmoids,
    .pull = pull,
    .balance = balance,
    .decide = decide,
    .contest = nearest_to_threshold,
    .judge = judge,
};
