/* Core-set (Sener and Savarese 2018), by greedy k-center: each pick is the item farthest from
 * everything labeled or picked. */
#include "cartography/geometry/similarity.h"
#include "cartography/strategies/choose.h"

#include <math.h>

typedef struct {
    size_t n_labeled;
    const double *of_labeled, *of_head; /* the rows' lengths */
    double *distances;
} spread_t;

static double *measure_lengths(const rows_t *rows)
{
    double *lengths = g_new(double, rows->n);
    for (size_t i = 0; i < rows->n; i++)
        lengths[i] = row_length(rows, i);
    return lengths;
}

static double distance(double a, double b, float cosine)
{
    return sqrt(fmax(0, a * a + b * b - 2 * a * b * cosine));
}

/* Without labels, the distance is that from the origin. */
static void find_nearest(void *context, size_t item, const float *cosines)
{
    const spread_t *self = context;
    double nearest = self->n_labeled ? INFINITY : self->of_head[item];
    for (size_t l = 0; l < self->n_labeled; l++)
        nearest = MIN(nearest, distance(self->of_head[item], self->of_labeled[l], cosines[l]));
    self->distances[item] = nearest;
}

static int select_farthest(const selection_t *selection, choice_t *choice, err_t *err G_GNUC_UNUSED)
{
    const rows_t *head = selection->head->rows, *labeled = selection->labeled->rows;
    g_autofree double *of_labeled = measure_lengths(labeled), *lengths = measure_lengths(head);
    g_autofree double *distances = g_new(double, head->n);
    OWNED(similarity) *to_labeled = similarity_new(labeled), *to_head = similarity_new(head);
    similarity_each(to_labeled, head, find_nearest,
                    &(spread_t){labeled->n, of_labeled, lengths, distances});
    OWNED(dense) *cosines = dense_new(1, head->n);
    while (choice->n < choose_count(selection)) {
        size_t pick = choose_best(distances, head->n);
        bool first = labeled->n + choice->n == 0;
        choose(choice, pick, distances[pick]);
        similarity_fill(to_head, head, pick, *cosines);
        for (size_t i = 0; i < head->n; i++)
            distances[i] = fmin(first ? INFINITY : distances[i],
                                distance(lengths[i], lengths[pick], cosines->values[i]));
        distances[pick] = -INFINITY;
    }
    choose_highest(choice, distances, head->n, head->n);
    return 0;
}

const strategy_t coreset_strategy = {
    .name = "coreset",
    .summary = "The items farthest from the labeled ones and from each other",
    .takes_scores = true,
    .head_size = choose_sample_size,
    .select = select_farthest,
};
