/* Least confidence (Lewis and Gale 1994): the items whose likeliest answer is least likely. */
#include "cartography/learn/outputs.h"
#include "cartography/strategies/strategy.h"

#include <math.h>

static float confidence(task_t task, const float *probabilities, uint32_t width)
{
    if (task == TASK_CLASSIFY)
        return probabilities[outputs_best(probabilities, width)];
    float product = 1;
    for (uint32_t c = 0; c < width; c++)
        product *= fmaxf(probabilities[c], 1 - probabilities[c]);
    return product;
}

static void score(const shard_view_t *view, float *keys)
{
    uint32_t width = view->fit->model->width;
    g_autofree float *probabilities = g_new(float, width);
    for (size_t i = 0; i < view->shard->n; i++) {
        outputs_activate(view->fit->task, view->outputs + i * width, width, probabilities);
        keys[i] = confidence(view->fit->task, probabilities, width) - 1;
    }
}

const strategy_t least_confidence_strategy = {
    .name = "least-confidence",
    .summary = "The items whose likeliest class is least likely",
    .needs_model = true,
    .score = score,
};
