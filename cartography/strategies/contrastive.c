/* Contrastive active learning (Margatina et al. 2021): the items whose predictions diverge most
 * from those of their nearest labeled neighbors. */
#include "cartography/geometry/similarity.h"
#include "cartography/strategies/choose.h"

#include <math.h>

enum {
    NEIGHBORS = 10
};

typedef struct {
    const fit_t *fit;
    size_t n_labeled;
    const float *labeled, *head; /* probabilities */
    double *scores;
} contrast_t;

static double divergence_term(float p, float q)
{
    return p > 0 ? p * logf(p / MAX(q, 1e-30f)) : 0;
}

static void score_item(void *context, size_t item, const float *cosines)
{
    const contrast_t *self = context;
    uint32_t width = self->fit->model->width, nearest[NEIGHBORS];
    size_t found = similarity_nearest(cosines, self->n_labeled, NEIGHBORS, nearest);
    double sum = 0;
    for (size_t k = 0; k < found; k++) {
        const float *p = self->labeled + nearest[k] * width, *q = self->head + item * width;
        for (uint32_t c = 0; c < width; c++)
            sum += divergence_term(p[c], q[c]) +
                   (self->fit->task == TASK_MULTILABEL ? divergence_term(1 - p[c], 1 - q[c]) : 0);
    }
    self->scores[item] = sum / (double)found;
}

static int select_contrasting(const selection_t *selection, choice_t *choice,
                              err_t *err G_GNUC_UNUSED)
{
    const rows_t *labeled = selection->labeled->rows, *head = selection->head->rows;
    g_autofree float *of_labeled = choose_probabilities(selection->fit, labeled);
    g_autofree float *of_head = choose_probabilities(selection->fit, head);
    g_autofree double *scores = g_new(double, head->n);
    contrast_t contrast = {selection->fit, labeled->n, of_labeled, of_head, scores};
    OWNED(similarity) *similarity = similarity_new(labeled);
    similarity_each(similarity, head, score_item, &contrast);
    choose_highest(choice, scores, head->n, head->n);
    return 0;
}

const strategy_t contrastive_strategy = {
    .name = "contrastive",
    .summary = "The items predicted most differently from their labeled neighbors",
    .needs_model = true,
    .needs_labels = true,
    .head_size = choose_sample_size,
    .select = select_contrasting,
};
