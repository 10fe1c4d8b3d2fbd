#include "sampler/local/skipped_files.h"

#include "sampler/local/item_file.h"

items_t *skipped_files_read(const json_t *paths, const json_t *options, const progress_t *progress,
                            err_t *err)
{
    OWNED(items) *skipped = items_new();
    for (size_t f = 0; f < json_array_size(paths); f++) {
        const char *path = json_string_value(json_array_get(paths, f));
        OWNED(items) *items = item_file_read(path, options, READ_POOL, progress, err);
        if (!items)
            return NULL;
        size_t before = skipped->n;
        for (size_t i = 0; i < items->n; i++) {
            item_t item = items_get(items, i);
            if (!*item.label)
                items_add(skipped, &item);
        }
        if (skipped->n - before < items->n)
            progress_note(progress, "%s: %zu of %zu rows count as skipped; the others have a label",
                          path, skipped->n - before, items->n);
    }
    return g_steal_pointer(&skipped);
}

/* The pool's first row for each fingerprint in `wanted`, which loses those that are found. */
static GArray *find_in_pool(GHashTable *wanted, const pool_t *pool, bool *eligible)
{
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1);
    g_autoptr(GHashTable) found = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t s = 0; s < pool->n_shards; s++)
        for (size_t i = 0; i < pool->shards[s]->n; i++) {
            uint64_t *fingerprint = &pool->shards[s]->fingerprints[i];
            uint32_t row = (uint32_t)(pool->first_rows[s] + i);
            if (g_hash_table_remove(wanted, fingerprint)) {
                g_hash_table_add(found, fingerprint);
                g_array_append_val(rows, row);
            }
            eligible[row] = eligible[row] && !g_hash_table_contains(found, fingerprint);
        }
    return rows;
}

examples_t *skipped_examples(const strings_t *texts, const examples_t *labeled, const pool_t *pool,
                             space_t *other_space, bool *eligible, const featurizer_t *featurizer,
                             const progress_t *progress, err_t *err)
{
    OWNED(features) *plain = features_new(texts, SPARSE_NONE);
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < texts->n; i++)
        g_hash_table_add(wanted, &plain->fingerprints[i]);
    for (size_t i = 0; i < labeled->rows->n; i++)
        g_hash_table_remove(wanted, &labeled->fingerprints[i]);
    if (other_space) {
        g_autoptr(GHashTable) in_pool = g_hash_table_new(g_int64_hash, g_int64_equal);
        OWNED(strings) *different = strings_new();
        for (size_t i = 0; i < texts->n; i++)
            if (g_hash_table_remove(wanted, &plain->fingerprints[i])) {
                g_hash_table_add(in_pool, &plain->fingerprints[i]);
                strings_add(different, strings_get(texts, i));
            }
        g_array_unref(find_in_pool(in_pool, pool, eligible));
        return featurizer_examples(featurizer, different, NULL, &other_space, progress, err);
    }
    g_autoptr(GArray) rows = find_in_pool(wanted, pool, eligible);
    OWNED(examples) *examples = examples_from_pool(pool, (uint32_t *)rows->data, rows->len, NULL);

    OWNED(strings) *others = strings_new();
    for (size_t i = 0; i < texts->n; i++)
        if (g_hash_table_remove(wanted, &plain->fingerprints[i]))
            strings_add(others, strings_get(texts, i));
    if (others->n == 0)
        return g_steal_pointer(&examples);
    if (featurizer->dense && !featurizer->encoder) {
        err_set(err, ERR_INPUT,
                "%zu skipped texts are not in the pool, so --vectors has no rows for them",
                others->n);
        return NULL;
    }
    space_t *space = pool->space;
    OWNED(examples) *outside = featurizer_examples(featurizer, others, NULL, &space, progress, err);
    if (!outside)
        return NULL;
    examples_append(examples, outside);
    return g_steal_pointer(&examples);
}
