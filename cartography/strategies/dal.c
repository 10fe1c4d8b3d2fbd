/* Discriminative active learning (Gissin and Shalev-Shwartz 2019): a classifier learns to tell the
 * pool from the labeled items, and the batch is what looks least labeled. It is retrained a few
 * times within the batch, with the picks so far counted as labeled. */
#include "cartography/geometry/similarity.h"
#include "cartography/learn/solvers.h"
#include "cartography/strategies/choose.h"

#include <math.h>

enum {
    PARTS = 5,
    LABELED = 0,
    UNLABELED = 1,
};

/* `sides` covers `all`, which starts with the head. */
static void pick_part(const rows_t *head, const rows_t *all, targets_t *sides, size_t count,
                      choice_t *choice)
{
    g_autofree float *weights = targets_balance(sides);
    solver_options_t options = {LOSS_SQUARED_HINGE_DUAL, .cost = 1, .tolerance = 0.1, .bias = 1,
                                .class_weights = weights};
    OWNED(linear) *model = solver_train(all, sides, &options);
    g_autofree float *outputs = g_new(float, 2 * head->n);
    linear_apply(model, head, outputs);
    g_autofree double *scores = g_new(double, head->n);
    for (size_t i = 0; i < head->n; i++)
        scores[i] = sides->classes[i] == LABELED
                        ? -INFINITY
                        : outputs[2 * i + UNLABELED] - outputs[2 * i + LABELED];
    choose_highest(choice, scores, head->n, count);
    for (size_t i = 0; i < choice->n; i++)
        sides->classes[choice->order[i]] = LABELED;
}

static int select_unlike(const selection_t *selection, choice_t *choice, err_t *err G_GNUC_UNUSED)
{
    const rows_t *head = selection->head->rows;
    OWNED(rows) *all = rows_new(head->dense_dim, head->sparse_dim);
    rows_append(all, head);
    rows_append(all, selection->labeled->rows);
    OWNED(targets) *sides = targets_new(TASK_CLASSIFY, all->n, 2);
    for (size_t i = 0; i < head->n; i++)
        sides->classes[i] = UNLABELED;
    if (all->n == head->n) { /* with nothing labeled, one random item starts it off */
        choose(choice, 0, 0);
        sides->classes[0] = LABELED;
    }
    size_t count = choose_count(selection), part = (count + PARTS - 1) / PARTS;
    while (choice->n < count)
        pick_part(head, all, sides, MIN(part, count - choice->n), choice);
    return 0;
}

const strategy_t dal_strategy = {
    .name = "dal",
    .summary = "The items that look least like the labeled ones, to a classifier",
    .takes_scores = true,
    .head_size = choose_sample_size,
    .select = select_unlike,
};
