#include "sampler/local/labeled_files.h"

#include "sampler/console/notes.h"
#include "sampler/formats/targets.h"

const char *labeled_files_text(const labeled_files_t *self, const char *id)
{
    size_t after = GPOINTER_TO_SIZE(g_hash_table_lookup(self->by_id, id));
    return after ? strings_get(self->items->texts, after - 1) : NULL;
}

static void add_file(labeled_files_t *self, const char *path, const items_t *items)
{
    size_t unlabeled = 0;
    self->items->sparse_pairs |= items->sparse_pairs;
    for (size_t i = 0; i < items->n; i++) {
        item_t item = items_get(items, i);
        uint32_t position = (uint32_t)self->n_read++;
        const char *known = labeled_files_text(self, item.id);
        if (!*item.label) {
            unlabeled++;
        } else if (known && strcmp(known, item.text) != 0) {
            terminal_note("%s: line %zu: skipped, because id \"%s\" came earlier with another text",
                          path, item.line, item.id);
        } else {
            items_add(self->items, &item);
            g_array_append_val(self->positions, position);
            if (!known)
                g_hash_table_insert(self->by_id, g_strdup(item.id),
                                    GSIZE_TO_POINTER(self->items->n));
        }
    }
    if (unlabeled)
        terminal_note("%s: %zu of %zu rows have no label and teach nothing", path, unlabeled,
                      items->n);
}

labeled_files_t *labeled_files_read(const json_t *paths, const json_t *options, err_t *err)
{
    OWNED(labeled_files) *self = g_new0(labeled_files_t, 1);
    self->items = items_new();
    self->positions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    self->by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *path = NULL;
    for (size_t i = 0; i < json_array_size(paths); i++) {
        path = json_string_value(json_array_get(paths, i));
        OWNED(items) *items = items_read_noting(path, options, READ_LABELED, err);
        if (!items)
            return NULL;
        add_file(self, path, items);
    }
    const strings_t *labels = self->items->labels;
    const char *task = json_string_value(json_object_get(options, "task"));
    bool one_file = json_array_size(paths) == 1;
    self->classes = labels_classes(labels);
    self->targets =
        labels_to_targets(labels, one_file ? self->items->lines : NULL,
                          task ? task_parse(task) : labels_task(labels), self->classes, err);
    if (!self->targets) {
        err_prefix(err, "%s", one_file ? path : "--labeled");
        return NULL;
    }
    return g_steal_pointer(&self);
}

void labeled_files_destroy(labeled_files_t **self_p)
{
    labeled_files_t *self = *self_p;
    if (!self)
        return;
    items_destroy(&self->items);
    g_array_unref(self->positions);
    g_hash_table_unref(self->by_id);
    strings_destroy(&self->classes);
    targets_destroy(&self->targets);
    g_clear_pointer(self_p, g_free);
}
