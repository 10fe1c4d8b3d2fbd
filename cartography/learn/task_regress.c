/* A score an item. The one output is the score. */
#include "cartography/learn/task.h"

#include <math.h>

static bool mean(const targets_t *votes, const uint32_t *group, size_t n, targets_t *out, size_t to)
{
    g_autofree float *total = targets_total(votes, group, n);
    out->values[to] = *total / (float)n;
    return true;
}

static void copy(const float *outputs, uint32_t width, float *out)
{
    memmove(out, outputs, width * sizeof *out);
}

static void pull(const targets_t *targets, size_t i, const float *class_weights G_GNUC_UNUSED,
                 float *activated)
{
    *activated = targets->values[i] - *activated;
}

static float decide(const float *activated, targets_t *out, size_t to)
{
    out->values[to] = *activated;
    return NAN;
}

static contest_t no_contest(const float *outputs G_GNUC_UNUSED, uint32_t width G_GNUC_UNUSED)
{
    return (contest_t){0};
}

static grade_t judge(const targets_t *targets, size_t i, const float *outputs,
                     const float *activated G_GNUC_UNUSED, double tolerance)
{
    double error = fabs((double)*outputs - targets->values[i]) / tolerance;
    return (grade_t){.probability = exp2(-error), .margin = 1 - error, .correct = error <= 1};
}

const task_type_t task_regress = {
    .name = "regress",
    .merge = mean,
    .activate = copy,
    .pull = pull,
    .decide = decide,
    .contest = no_contest,
    .judge = judge,
};
