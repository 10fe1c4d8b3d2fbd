/* TypiClust (Hacohen et al. 2022): makes as many clusters as there will be labels, and takes the
 * most typical item of the largest clusters with the fewest labels. */
#include "cartography/base/rng.h"
#include "cartography/geometry/clusters.h"
#include "cartography/geometry/similarity.h"
#include "cartography/strategies/choose.h"

#include <math.h>

enum {
    MAX_CLUSTERS = 500,
    NEIGHBORS = 20,
};

typedef struct {
    const uint32_t *members;
    size_t n;
    double *typicality; /* of all rows */
} cluster_t;

/* The mean cosine with the nearest in its cluster, itself among them. */
static void measure_member(void *context, size_t member, const float *cosines)
{
    const cluster_t *cluster = context;
    uint32_t nearest[NEIGHBORS + 1];
    size_t found = similarity_nearest(cosines, cluster->n, NEIGHBORS + 1, nearest);
    double sum = 0;
    for (size_t k = 0; k < found; k++)
        sum += cosines[nearest[k]];
    cluster->typicality[cluster->members[member]] = sum / (double)found;
}

static double *measure_typicality(const rows_t *all, const clusters_t *clusters)
{
    double *typicality = g_new0(double, all->n);
    for (size_t c = 0; c < clusters->k; c++) {
        cluster_t cluster = {clusters->members + clusters->starts[c], clusters_size(clusters, c),
                             typicality};
        OWNED(rows) *rows = rows_select(all, cluster.members, cluster.n);
        OWNED(similarity) *similarity = similarity_new(rows);
        similarity_each(similarity, rows, measure_member, &cluster);
    }
    return typicality;
}

/* The cluster's most typical free row, or SIZE_MAX. */
static size_t most_typical(const clusters_t *clusters, size_t c, const double *typicality)
{
    size_t best = SIZE_MAX;
    for (size_t at = clusters->starts[c]; at < clusters->starts[c + 1]; at++) {
        size_t row = clusters->members[at];
        if (typicality[row] > (best == SIZE_MAX ? -INFINITY : typicality[best]))
            best = row;
    }
    return best;
}

static int select_typical(const selection_t *selection, choice_t *choice, err_t *err G_GNUC_UNUSED)
{
    const rows_t *head = selection->head->rows, *labeled = selection->labeled->rows;
    OWNED(rows) *all = rows_new(head->dense_dim, head->sparse_dim);
    rows_append(all, head);
    rows_append(all, labeled);
    size_t count = choose_count(selection);
    rng_t rng = rng_seeded(selection->fit->seed, "typiclust");
    OWNED(clusters) *clusters = clusters_new(all, MIN(labeled->n + count, MAX_CLUSTERS), &rng);
    g_autofree double *typicality = measure_typicality(all, clusters);

    /* Each label costs a cluster 1, and its size, as a share, breaks ties. */
    g_autofree double *needs = g_new0(double, clusters->k);
    for (size_t row = 0; row < all->n; row++) {
        needs[clusters->of_row[row]] += 0.5 / (double)all->n - (row >= head->n);
        typicality[row] = row < head->n ? typicality[row] : -INFINITY;
    }
    while (choice->n < count) {
        size_t c = choose_best(needs, clusters->k), pick = most_typical(clusters, c, typicality);
        needs[c] -= pick == SIZE_MAX ? INFINITY : 1;
        if (pick != SIZE_MAX) {
            choose(choice, pick, typicality[pick]);
            typicality[pick] = -INFINITY;
        }
    }
    return 0;
}

const strategy_t typiclust_strategy = {
    .name = "typiclust",
    .summary = "Typical items from clusters without labels, for a cold start",
    .takes_scores = true,
    .head_size = choose_sample_size,
    .select = select_typical,
};
