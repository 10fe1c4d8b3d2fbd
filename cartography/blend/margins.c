/* liblinear's dual coordinate descent for the squared hinge (Hsieh et al. 2008), for all classes in
 * one pass over a row, which is what makes folds affordable with a hundred of them. */
#include "cartography/base/rng.h"
#include "cartography/blend/expert.h"
#include "cartography/learn/task.h"

enum {
    MOST_EPOCHS = 40
};
static const float ridge_per_part = 0.35f; /* 1 / 2C, for each of the dense and the sparse part */
static const float bias_square = 0.1f;
static const float settled = 0.003f; /* an epoch's gain in the dual, as a share of all gains */

typedef struct {
    const material_t *material;
    expert_t *model;
    float ridge;
    float *outputs, *steps;
} solver_t;

/* Returns twice the gain. `duals` are the row's own, each with its label's sign. */
static float visit(const solver_t *self, size_t i, float *duals)
{
    const material_t *material = self->material;
    expert_t *model = self->model;
    const float *dense = dense_row(material->dense, i);
    size_t dim = material->dense->columns;
    row_t row = rows_get(material->sparse, i);
    float curvature = self->ridge + bias_square + vector_dot(dense, dense, dim) +
                      vector_dot(row.values, row.values, row.n_entries);
    float gain = 0;
    expert_apply(model, material, i, self->outputs);
    for (size_t c = 0; c < model->width; c++) {
        float sign = 2 * targets_value(material->targets, i, c) - 1;
        float best = duals[c] + (sign - self->outputs[c] - self->ridge * duals[c]) / curvature;
        float step = self->steps[c] = (best * sign > 0 ? best : 0) - duals[c];
        if (step == 0)
            continue;
        duals[c] += step;
        gain += step * step * curvature;
        vector_add(dense_row(model->dense->directions, c), step, dense, dim);
        model->dense->offsets[c] += step * bias_square;
    }
    if (gain > 0)
        kernels()->scatter(model->terms, self->steps, row.columns, row.values, row.n_entries);
    return gain;
}

expert_t *expert_margins(const material_t *material, const uint32_t *which, size_t n, uint64_t seed)
{
    expert_t *model = expert_new(material, true);
    size_t width = model->width, stride = model->terms.stride;
    /* Most items lack any one class, and a class that has no example yet should stay there. */
    for (size_t c = 0; c < width; c++)
        model->dense->offsets[c] = 2 / (float)MAX(width, 2) - 1;
    g_autofree float *scratch = g_new0(float, 2 * stride), *duals = g_new0(float, n *width + 1);
    int parts = (material->dense->columns > 0) + (material->sparse->sparse_dim > 0);
    solver_t solver = {.material = material,
                       .model = model,
                       .ridge = ridge_per_part * (float)MAX(parts, 1),
                       .outputs = scratch,
                       .steps = scratch + stride};
    rng_t rng = rng_seeded(seed, "margins");
    double all_gains = 0;
    for (int epoch = 0; epoch < MOST_EPOCHS; epoch++) {
        g_autofree uint32_t *order = rng_permutation(&rng, n);
        double gain = 0;
        for (size_t k = 0; k < n; k++)
            gain += visit(&solver, which[order[k]], duals + order[k] * width);
        all_gains += gain;
        if (gain <= settled * all_gains)
            break;
    }
    return model;
}
