#include "cartography/bws/adaptive.h"

#include "cartography/bws/luce.h"

#include <math.h>
#include <stdlib.h>

/* In standard errors. Without it, the same neighbors would meet batch after batch. */
#define JITTER 0.5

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
    bws_luce_fit(judgments, utility, precision);

    rng_t rng = rng_seeded(seed, "bws adaptive");
    g_autofree entry_t *entries = g_new(entry_t, n_items);
    for (uint32_t i = 0; i < n_items; i++)
        entries[i] = (entry_t){precision[i], rng_next(&rng), i};
    qsort(entries, n_items, sizeof *entries, compare_entries);

    bws_tuples_t *batch = bws_tuples_new(MAX(1, n_items / 2 / size), size);
    for (entry_t *entry = entries; entry < entries + batch->n * size; entry++)
        entry->key =
            utility[entry->item] + JITTER * rng_normal(&rng) / sqrt(precision[entry->item]);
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
