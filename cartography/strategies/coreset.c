/* Core-set (Sener and Savarese 2018), by greedy k-center: each pick is the item farthest from
 * everything labeled or picked, in cosine distance. */
#include "cartography/geometry/similarity.h"
#include "cartography/strategies/choose.h"

#include <math.h>

static int select_farthest(const selection_t *selection, choice_t *choice, err_t *err G_GNUC_UNUSED)
{
    const rows_t *head = selection->head->rows;
    g_autofree double *distances = choose_nearest_labeled(selection);
    for (size_t i = 0; i < head->n; i++)
        distances[i] = 1 - distances[i];
    OWNED(similarity) *similarity = similarity_new(head);
    OWNED(dense) *cosines = dense_new(1, head->n);
    while (choice->n < choose_count(selection)) {
        size_t pick = choose_best(distances, head->n);
        choose(choice, pick, distances[pick]);
        distances[pick] = -INFINITY;
        similarity_fill(similarity, head, pick, *cosines);
        for (size_t i = 0; i < head->n; i++)
            distances[i] = MIN(distances[i], 1 - cosines->values[i]);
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
