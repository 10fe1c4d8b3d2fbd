#include "cartography/strategies/margin.h"

#include "cartography/learn/outputs.h"

void margin_score(const shard_view_t *view, float *keys)
{
    outputs_margins(view->fit->task, view->outputs, view->shard->n, view->fit->model->width, keys);
}

const strategy_t margin_strategy = {
    .name = "margin",
    .summary = "The smallest gap between the two likeliest classes",
    .needs_model = true,
    .score = margin_score,
};
