#include "sampler/local/gold.h"

#include "sampler/local/item_file.h"
#include "sampler/local/labeled_files.h"

gold_t *gold_select(const gold_t *self, const uint32_t *which, size_t n)
{
    gold_t *selected = g_new(gold_t, 1);
    *selected =
        (gold_t){items_new(), self->vectors ? vectors_select(self->vectors, which, n) : NULL};
    selected->items->sparse_pairs = self->items->sparse_pairs;
    for (size_t i = 0; i < n; i++) {
        item_t item = items_get(self->items, which[i]);
        items_add(selected->items, &item);
    }
    return selected;
}

gold_t *gold_read(const char *path, const json_t *vectors, const json_t *options,
                  const progress_t *progress, err_t *err)
{
    json_auto_t *paths = json_pack("[s]", path);
    OWNED(labeled_files) *file = labeled_files_read(paths, options, progress, err);
    if (!file)
        return NULL;
    labeled_files_merge_votes(file, progress);
    size_t n = file->items->n;
    if (n == 0) {
        err_set(err, ERR_INPUT, "%s: no item has a label", path);
        return NULL;
    }
    OWNED(vectors) *all = vectors ? item_file_vectors(vectors, err) : NULL;
    if (vectors && (!all || featurizer_check_count(all, file->n_read, err) < 0))
        return NULL;
    gold_t *self = g_new(gold_t, 1);
    *self = (gold_t){g_steal_pointer(&file->items),
                     all ? vectors_select(all, (uint32_t *)file->positions->data, n) : NULL};
    return self;
}

void gold_destroy(gold_t **self_p)
{
    g_autofree gold_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    items_destroy(&self->items);
    vectors_destroy(&self->vectors);
}
