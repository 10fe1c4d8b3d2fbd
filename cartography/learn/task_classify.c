/* One class an item. Outputs are softmax logits. */
#include "cartography/learn/task.h"

#include <math.h>

static contest_t best_two(const float *outputs, uint32_t width)
{
    if (width < 2)
        return (contest_t){0};
    uint32_t first = outputs_best(outputs, width), second = first == 0;
    for (uint32_t k = second + 1; k < width; k++)
        if (k != first && outputs[k] > outputs[second])
            second = k;
    return (contest_t){
        .first = first, .second = second, .margin = outputs[first] - outputs[second]};
}

static bool most_frequent(const targets_t *votes, const uint32_t *group, size_t n, targets_t *out,
                          size_t to)
{
    g_autofree float *totals = targets_total(votes, group, n);
    contest_t contest = best_two(totals, votes->width);
    out->classes[to] = contest.first;
    return votes->width == 1 || contest.margin > 0;
}

static void softmax(const float *outputs, uint32_t width, float *out)
{
    float largest = outputs[outputs_best(outputs, width)], sum = 0;
    for (uint32_t k = 0; k < width; k++)
        sum += out[k] = expf(outputs[k] - largest);
    for (uint32_t k = 0; k < width; k++)
        out[k] /= sum;
}

static void pull(const targets_t *targets, size_t i, const float *class_weights, float *activated)
{
    uint32_t label = targets->classes[i];
    float weight = class_weights ? class_weights[label] : 1;
    for (size_t k = 0; k < targets->width; k++)
        activated[k] = ((float)(k == label) - activated[k]) * weight;
}

/* All classes weigh the same in sum. */
static float balance(float count, float n, uint32_t width)
{
    return n / (float)width / count;
}

static float decide(const float *activated, targets_t *out, size_t to)
{
    out->classes[to] = outputs_best(activated, out->width);
    return activated[out->classes[to]];
}

static grade_t judge(const targets_t *targets, size_t i, const float *outputs,
                     const float *activated, double tolerance G_GNUC_UNUSED)
{
    uint32_t label = targets->classes[i];
    contest_t contest = best_two(outputs, targets->width);
    bool correct = contest.first == label;
    uint32_t rival = correct ? contest.second : contest.first;
    return (grade_t){.probability = activated[label],
                     .margin = outputs[label] - outputs[rival],
                     .correct = correct};
}

const task_type_t task_classify = {
    .name = "classify",
    .has_classes = true,
    .merge = most_frequent,
    .activate = softmax,
    .pull = pull,
    .balance = balance,
    .decide = decide,
    .contest = best_two,
    .judge = judge,
};
