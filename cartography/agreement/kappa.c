#include "cartography/agreement/agreement.h"

#include <math.h>

static double beyond_chance(double observed, double expected)
{
    return expected < 1 - 1e-12 ? (observed - expected) / (1 - expected) : NAN;
}

double fleiss_kappa(const votes_t *votes)
{
    g_autofree double *shares = g_new0(double, votes->n_values + 1);
    g_autofree size_t *alike = g_new0(size_t, votes->n_values + 1);
    double observed = 0, items = 0;
    for (size_t first = 0, end; first < votes->n; first = end) {
        end = votes_item_end(votes, first);
        double n = (double)(end - first);
        if (n < 2)
            continue;
        for (size_t v = first; v < end; v++) {
            uint32_t value = votes->votes[v].value;
            observed += 2 * (double)alike[value]++ / (n * (n - 1));
            shares[value] += 1 / n;
        }
        for (size_t v = first; v < end; v++)
            alike[votes->votes[v].value] = 0;
        items++;
    }
    double total = 0, squares = 0;
    for (size_t value = 0; value < votes->n_values; value++) {
        total += shares[value];
        squares += shares[value] * shares[value];
    }
    return items > 0 ? beyond_chance(observed / items, squares / (total * total)) : NAN;
}

/* Each annotator's votes, in the order of their items. */
typedef struct {
    const votes_t *all;
    size_t *starts; /* into places, for each annotator and one more */
    size_t *places; /* in all->votes */
} by_annotator_t;

static by_annotator_t index_annotators(const votes_t *all)
{
    by_annotator_t self = {all, g_new0(size_t, all->n_annotators + 2), g_new0(size_t, all->n + 1)};
    for (size_t v = 0; v < all->n; v++)
        self.starts[all->votes[v].annotator + 2]++;
    for (size_t a = 0; a < all->n_annotators; a++)
        self.starts[a + 2] += self.starts[a + 1];
    for (size_t v = 0; v < all->n; v++)
        self.places[self.starts[all->votes[v].annotator + 1]++] = v;
    return self;
}

static void measure_pair(const by_annotator_t *index, annotator_pair_t *pair)
{
    const votes_t *all = index->all;
    g_autofree double *firsts = g_new0(double, all->n_values);
    g_autofree double *seconds = g_new0(double, all->n_values);
    double n = (double)pair->shared, alike = 0, expected = 0;
    size_t i = index->starts[pair->first], j = index->starts[pair->second];
    while (i < index->starts[pair->first + 1] && j < index->starts[pair->second + 1]) {
        vote_t a = all->votes[index->places[i]], b = all->votes[index->places[j]];
        if (a.item == b.item) {
            firsts[a.value]++;
            seconds[b.value]++;
            alike += a.value == b.value;
        }
        i += a.item <= b.item;
        j += b.item <= a.item;
    }
    for (size_t value = 0; value < all->n_values; value++)
        expected += firsts[value] / n * seconds[value] / n;
    pair->agreement = alike / n;
    pair->kappa = beyond_chance(pair->agreement, expected);
}

static int compare_pairs(const void *left, const void *right)
{
    const annotator_pair_t *a = left, *b = right;
    if (a->shared != b->shared)
        return a->shared > b->shared ? -1 : 1;
    if (a->first != b->first)
        return a->first > b->first ? 1 : -1;
    return (a->second > b->second) - (a->second < b->second);
}

static void keep_best(GArray *pairs, size_t most)
{
    g_array_sort(pairs, compare_pairs);
    g_array_set_size(pairs, (guint)MIN(pairs->len, most));
}

/* Adds the pairs of annotator `first` with later ones. `slots` is zero before and after. */
static void add_partners(const by_annotator_t *index, uint32_t first, guint *slots, GArray *pairs)
{
    const votes_t *all = index->all;
    guint before = pairs->len;
    for (size_t i = index->starts[first]; i < index->starts[first + 1]; i++) {
        size_t v = index->places[i];
        uint32_t item = all->votes[v].item;
        while (v > 0 && all->votes[v - 1].item == item)
            v--;
        for (; v < all->n && all->votes[v].item == item; v++) {
            annotator_pair_t pair = {.first = first, .second = all->votes[v].annotator};
            if (pair.second <= first)
                continue;
            if (!slots[pair.second])
                slots[pair.second] = g_array_append_val(pairs, pair)->len;
            g_array_index(pairs, annotator_pair_t, slots[pair.second] - 1).shared++;
        }
    }
    for (guint i = before; i < pairs->len; i++)
        slots[g_array_index(pairs, annotator_pair_t, i).second] = 0;
}

GArray *annotator_pairs(const votes_t *votes, size_t most)
{
    by_annotator_t index = index_annotators(votes);
    g_autofree guint *slots = g_new0(guint, votes->n_annotators + 1);
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(annotator_pair_t));
    for (uint32_t a = 0; a < votes->n_annotators; a++) {
        add_partners(&index, a, slots, pairs);
        if (pairs->len > 2 * most)
            keep_best(pairs, most);
    }
    keep_best(pairs, most);
    for (guint i = 0; i < pairs->len; i++)
        measure_pair(&index, &g_array_index(pairs, annotator_pair_t, i));
    g_free(index.starts);
    g_free(index.places);
    return pairs;
}
