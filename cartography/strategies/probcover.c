/* ProbCover (Yehuda et al. 2022): a label covers the items within a radius, and each pick covers
 * the most items that are not covered yet. The radius is the median distance to an item's k-th
 * neighbor, with k such that the labels after this round could just cover the sample. */
#include "cartography/geometry/similarity.h"
#include "cartography/stats/describe.h"
#include "cartography/strategies/choose.h"

#include <math.h>

enum {
    MAX_BALL = 128 /* neighbors kept for each item, itself among them */
};

typedef struct {
    size_t n, size;
    uint32_t *neighbors; /* n x size, nearest first */
    float *cosines;
} graph_t;

static void keep_neighbors(void *context, size_t item, const float *cosines)
{
    const graph_t *graph = context;
    uint32_t *neighbors = graph->neighbors + item * graph->size;
    similarity_nearest(cosines, graph->n, graph->size, neighbors);
    for (size_t k = 0; k < graph->size; k++)
        graph->cosines[item * graph->size + k] = cosines[neighbors[k]];
}

static double choose_edge(const graph_t *graph, size_t k)
{
    g_autofree double *kth = g_new(double, graph->n);
    for (size_t i = 0; i < graph->n; i++)
        kth[i] = graph->cosines[i * graph->size + MIN(k, graph->size) - 1];
    return stats_quantile(kth, graph->n, 0.5);
}

/* Counts the items that the ball would newly cover, and covers them if asked to. */
static double sweep_ball(const graph_t *graph, size_t item, double edge, bool *covered, bool cover)
{
    size_t count = 0, end = (item + 1) * graph->size;
    for (size_t at = item * graph->size; at < end && graph->cosines[at] >= edge; at++) {
        count += !covered[graph->neighbors[at]];
        covered[graph->neighbors[at]] |= cover;
    }
    return (double)count;
}

typedef struct {
    size_t n_labeled;
    double *highest;
} nearest_t;

static void keep_highest(void *context, size_t query, const float *cosines)
{
    const nearest_t *nearest = context;
    float highest = -1;
    for (size_t i = 0; i < nearest->n_labeled; i++)
        highest = MAX(highest, cosines[i]);
    nearest->highest[query] = highest;
}

/* Each head row's highest cosine with a labeled row, or -1 without any. */
static double *find_nearest_labeled(const selection_t *selection)
{
    const rows_t *labeled = selection->labeled->rows, *head = selection->head->rows;
    nearest_t nearest = {labeled->n, g_new(double, head->n)};
    OWNED(similarity) *similarity = similarity_new(labeled);
    similarity_each(similarity, head, keep_highest, &nearest);
    return nearest.highest;
}

static int select_covering(const selection_t *selection, choice_t *choice, err_t *err G_GNUC_UNUSED)
{
    const rows_t *head = selection->head->rows;
    size_t n = head->n, count = choose_count(selection);
    size_t k = MAX(2, n / (selection->labeled->rows->n + count));
    size_t size = MIN(MIN(8 * k, MAX_BALL), n);
    g_autofree uint32_t *neighbors = g_new(uint32_t, n * size);
    g_autofree float *cosines = g_new(float, n *size);
    graph_t graph = {n, size, neighbors, cosines};
    OWNED(similarity) *similarity = similarity_new(head);
    similarity_each(similarity, head, keep_neighbors, &graph);
    double edge = choose_edge(&graph, k);

    g_autofree double *gains = find_nearest_labeled(selection);
    g_autofree bool *covered = g_new(bool, n);
    for (size_t i = 0; i < n; i++) {
        covered[i] = gains[i] >= edge;
        gains[i] = (double)size;
    }
    /* Gains only fall, so one that is still the highest after a recount is the best. */
    while (choice->n < count) {
        size_t pick = choose_best(gains, n);
        double gain = sweep_ball(&graph, pick, edge, covered, false);
        if (gain < gains[pick]) {
            gains[pick] = gain;
            continue;
        }
        choose(choice, pick, sweep_ball(&graph, pick, edge, covered, true));
        gains[pick] = -INFINITY;
    }
    return 0;
}

const strategy_t probcover_strategy = {
    .name = "probcover",
    .summary = "The items near the most items that no label is near, for a cold start",
    .takes_scores = true,
    .head_size = choose_sample_size,
    .select = select_covering,
};
