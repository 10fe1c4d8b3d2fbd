/* BADGE (Ash et al. 2020): k-means++ seeding on the gradients that the items would cause if their
 * predicted labels were right. A gradient is the outer product of an item's error and its row, so
 * the dot product of two is the product of two dot products, and none is ever built. */
#include "cartography/base/rng.h"
#include "cartography/geometry/similarity.h"
#include "cartography/learn/outputs.h"
#include "cartography/strategies/choose.h"

#include <math.h>

static float *predicted_errors(const fit_t *fit, const rows_t *rows)
{
    uint32_t width = fit->model->width;
    float *errors = choose_probabilities(fit, rows);
    for (float *p = errors; p < errors + rows->n * width; p += width) {
        if (fit->task == TASK_CLASSIFY)
            p[outputs_best(p, width)] -= 1;
        else
            for (uint32_t c = 0; c < width; c++)
                p[c] -= roundf(p[c]);
    }
    return errors;
}

static double dot(const float *errors, uint32_t width, size_t i, size_t j)
{
    float sum = 0;
    for (uint32_t c = 0; c < width; c++)
        sum += errors[i * width + c] * errors[j * width + c];
    return sum;
}

static int select_gradients(const selection_t *selection, choice_t *choice,
                            err_t *err G_GNUC_UNUSED)
{
    const rows_t *head = selection->head->rows;
    uint32_t width = selection->fit->model->width;
    g_autofree float *errors = predicted_errors(selection->fit, head);
    g_autofree double *norms = g_new0(double, head->n), *distances = g_new0(double, head->n);
    for (size_t i = 0; i < head->n; i++) { /* both squared */
        norms[i] = dot(errors, width, i, i);
        distances[i] = INFINITY;
    }
    OWNED(similarity) *similarity = similarity_new(head);
    OWNED(dense) *cosines = dense_new(1, head->n);
    rng_t rng = rng_seeded(selection->fit->seed, "badge");
    while (choice->n < choose_count(selection)) {
        size_t pick =
            choice->n ? rng_weighted(&rng, distances, head->n) : choose_best(norms, head->n);
        choose(choice, pick, sqrt(norms[pick]));
        distances[pick] = -INFINITY;
        similarity_fill(similarity, head, pick, *cosines);
        for (size_t i = 0; i < head->n; i++) {
            double shared = dot(errors, width, i, pick) * cosines->values[i];
            distances[i] = MIN(distances[i], norms[i] + norms[pick] - 2 * shared);
        }
    }
    return 0;
}

const strategy_t badge_strategy = {
    .name = "badge",
    .summary = "Items that would move the model far, and in different directions",
    .needs_model = true,
    .head_size = choose_sample_size,
    .select = select_gradients,
};
