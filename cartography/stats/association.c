#include "cartography/stats/association.h"

#include "cartography/base/rng.h"

enum {
    SHUFFLES = 199
};

/* The same kinds, numbered from 0. Caller frees. */
static uint32_t *renumber(const uint32_t *kinds, size_t n)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    uint32_t *dense = g_new(uint32_t, n + 1);
    for (size_t i = 0; i < n; i++) {
        void *kind = GUINT_TO_POINTER(kinds[i]);
        if (!g_hash_table_contains(numbers, kind))
            g_hash_table_insert(numbers, kind, GUINT_TO_POINTER(g_hash_table_size(numbers)));
        dense[i] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, kind));
    }
    return dense;
}

/* `sizes` cuts `kinds` into runs, and ends with a 0. `seen` is all zero, and stays so. */
static size_t count_pairs(const uint32_t *kinds, const uint32_t *sizes, uint32_t *seen)
{
    size_t pairs = 0;
    for (; *sizes; kinds += *sizes++) {
        for (size_t i = 0; i < *sizes; i++)
            pairs += seen[kinds[i]]++;
        for (size_t i = 0; i < *sizes; i++)
            seen[kinds[i]] = 0;
    }
    return pairs;
}

bool kinds_are_associated(const uint32_t *first, const uint32_t *second, size_t n)
{
    g_autofree uint32_t *runs = renumber(first, n), *kinds = renumber(second, n);
    g_autofree uint32_t *sizes = g_new0(uint32_t, n + 1), *places = g_new0(uint32_t, n + 1);
    g_autofree uint32_t *sorted = g_new0(uint32_t, n + 1), *seen = g_new0(uint32_t, n + 1);
    for (size_t i = 0; i < n; i++)
        sizes[runs[i]]++;
    for (size_t run = 0; run < n; run++)
        places[run + 1] = places[run] + sizes[run];
    for (size_t i = 0; i < n; i++)
        sorted[places[runs[i]]++] = kinds[i];

    size_t observed = count_pairs(sorted, sizes, seen);
    rng_t rng = rng_seeded(0, "association");
    for (int k = 0; k < SHUFFLES; k++) {
        rng_shuffle(&rng, sorted, n);
        if (count_pairs(sorted, sizes, seen) >= observed)
            return false;
    }
    return true;
}
