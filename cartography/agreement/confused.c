#include "cartography/agreement/agreement.h"

size_t votes_disputed(const votes_t *votes)
{
    size_t n = 0;
    for (size_t first = 0, end; first < votes->n; first = end) {
        end = votes_item_end(votes, first);
        size_t v = first;
        while (v < end && votes->votes[v].value == votes->votes[first].value)
            v++;
        n += v < end;
    }
    return n;
}

static void count_confusion(GArray *confusions, GHashTable *places, size_t n_values, uint32_t a,
                            uint32_t b)
{
    confusion_t confusion = {.first = MIN(a, b), .second = MAX(a, b)};
    void *key = GSIZE_TO_POINTER(confusion.first * n_values + confusion.second);
    guint after = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
    if (!after) {
        after = g_array_append_val(confusions, confusion)->len;
        g_hash_table_insert(places, key, GUINT_TO_POINTER(after));
    }
    g_array_index(confusions, confusion_t, after - 1).items++;
}

static int compare_confusions(const void *left, const void *right)
{
    const confusion_t *a = left, *b = right;
    if (a->items != b->items)
        return a->items > b->items ? -1 : 1;
    if (a->first != b->first)
        return a->first > b->first ? 1 : -1;
    return (a->second > b->second) - (a->second < b->second);
}

GArray *confused_values(const votes_t *votes, size_t most)
{
    GArray *confusions = g_array_new(FALSE, FALSE, sizeof(confusion_t));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *chosen = g_new(uint32_t, votes->n_values + 1);
    for (size_t first = 0, end; first < votes->n; first = end) {
        end = votes_item_end(votes, first);
        size_t n = 0;
        for (size_t v = first; v < end; v++) {
            uint32_t value = votes->votes[v].value;
            size_t known = 0;
            while (known < n && chosen[known] != value)
                known++;
            if (known < n)
                continue;
            for (size_t other = 0; other < n; other++)
                count_confusion(confusions, places, votes->n_values, chosen[other], value);
            chosen[n++] = value;
        }
    }
    g_array_sort(confusions, compare_confusions);
    return g_array_set_size(confusions, (guint)MIN(confusions->len, most));
}
