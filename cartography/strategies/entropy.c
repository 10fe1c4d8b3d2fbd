/* The items whose predicted probabilities are spread most evenly. */
#include "cartography/learn/outputs.h"
#include "cartography/strategies/choose.h"

static void score(const shard_view_t *view, float *keys)
{
    uint32_t width = view->fit->model->width;
    g_autofree float *probabilities = g_new(float, width);
    for (size_t i = 0; i < view->shard->n; i++) {
        outputs_activate(view->fit->task, view->outputs + i * width, width, probabilities);
        keys[i] = -(float)choose_entropy(view->fit->task, probabilities, width);
    }
}

const strategy_t entropy_strategy = {
    .name = "entropy",
    .summary = "The items with the most evenly spread probabilities",
    .needs_model = true,
    .score = score,
};
