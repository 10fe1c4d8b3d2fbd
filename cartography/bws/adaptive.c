#include "cartography/bws/adaptive.h"

#include "cartography/bws/luce.h"

#include <math.h>
#include <stdlib.h>

/* Items meet within about this distance in utility, plus their own standard error. So small a gap
 * costs almost no information, and without it the same neighbors would meet in every batch. */
#define REACH 0.5
/* An error moves an item past more others where the scale is crowded. At 1 the ranking gains most,
 * and the scores at both ends suffer; at 0 all scores get the same precision. */
#define CROWDING 0.5

typedef struct {
    double key;
    uint64_t lot; /* breaks ties */
    uint32_t item;
} entry_t;

static int compare_entries(const void *a, const void *b)
{
    const entry_t *x = a, *y = b;
    if (x->key != y->key)
        return x->key < y->key ? -1 : 1;
    return (x->lot > y->lot) - (x->lot < y->lot);
}

bws_tuples_t *bws_adaptive_batch(const bws_judgments_t *judgments, size_t size, uint64_t seed)
{
    size_t n_items = judgments->n_items;
    g_autofree double *utility = g_new(double, n_items);
    g_autofree double *precision = g_new(double, n_items);
    double prior = bws_luce_fit(judgments, utility, precision);

    rng_t rng = rng_seeded(seed, "bws adaptive");
    g_autofree entry_t *entries = g_new(entry_t, n_items);
    for (uint32_t i = 0; i < n_items; i++) {
        double log_density = -prior * utility[i] * utility[i] / 2;
        entries[i] = (entry_t){log(precision[i]) - CROWDING * log_density, rng_next(&rng), i};
    }
    qsort(entries, n_items, sizeof *entries, compare_entries);

    bws_tuples_t *batch = bws_tuples_new(MAX(1, n_items / 2 / size), size);
    for (entry_t *entry = entries; entry < entries + batch->n * size; entry++)
        entry->key = utility[entry->item] +
                     rng_normal(&rng) * sqrt(REACH * REACH + 1 / precision[entry->item]);
    qsort(entries, batch->n * size, sizeof *entries, compare_entries);

    /* Neither the order of the tuples nor a place in one may hint at the answer. */
    g_autofree uint32_t *order = rng_permutation(&rng, batch->n);
    for (size_t t = 0; t < batch->n; t++) {
        for (size_t i = 0; i < size; i++)
            batch->items[t * size + i] = entries[order[t] * size + i].item;
        rng_shuffle(&rng, batch->items + t * size, size);
    }
    return batch;
}
