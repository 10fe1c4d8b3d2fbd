/* From several annotators' votes on an id to one labeled item. */
#include "sampler/formats/label.h"
#include "sampler/local/labeled_files.h"
#include "workers/models/trained.h"

/* Item i's target as a label. Caller frees. */
static char *label_of(const targets_t *targets, size_t i, const strings_t *classes)
{
    json_auto_t *value = target_json(targets, i, classes);
    return label_from_json(value, &(err_t){0});
}

/* The rows of each id, in the order in which ids first come. */
static GPtrArray *group_by_id(const items_t *items)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < items->n; i++) {
        GArray *group = g_hash_table_lookup(by_id, strings_get(items->ids, i));
        if (!group) {
            g_ptr_array_add(groups, group = g_array_new(FALSE, FALSE, sizeof i));
            g_hash_table_insert(by_id, (char *)strings_get(items->ids, i), group);
        }
        g_array_append_val(group, i);
    }
    return groups;
}

void labeled_files_merge_votes(labeled_files_t *self, const progress_t *progress)
{
    if (g_hash_table_size(self->by_id) == self->items->n)
        return;
    OWNED(items) *votes = self->items;
    OWNED(targets) *given = self->targets;
    g_autoptr(GArray) positions = self->positions;
    g_autoptr(GPtrArray) groups = group_by_id(votes);
    self->items = items_new();
    self->items->sparse_pairs = votes->sparse_pairs;
    self->targets = targets_new(given->task, groups->len, given->width);
    self->positions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_hash_table_remove_all(self->by_id);
    for (size_t g = 0; g < groups->len; g++) {
        const GArray *group = groups->pdata[g];
        const uint32_t *rows = (uint32_t *)group->data;
        size_t to = self->items->n;
        if (!task_type(given->task)->merge(given, rows, group->len, self->targets, to))
            continue;
        g_autofree char *label = label_of(self->targets, to, self->classes);
        item_t item = items_get(votes, rows[0]);
        if (group->len > 1) {
            item.label = label;
            item.annotator = "";
        }
        items_add(self->items, &item);
        g_array_append_val(self->positions, g_array_index(positions, uint32_t, rows[0]));
        g_hash_table_insert(self->by_id, g_strdup(item.id), GSIZE_TO_POINTER(self->items->n));
    }
    self->targets->n = self->items->n;
    if (self->items->n < groups->len)
        progress_note(progress, "left out, because their annotators' votes tie: %zu of %u items",
                      groups->len - self->items->n, groups->len);
}
