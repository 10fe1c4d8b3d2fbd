#include "sampler/local/labeled_files.h"

#include "sampler/formats/targets.h"
#include "sampler/local/item_file.h"

const char *labeled_files_text(const labeled_files_t *self, const char *id)
{
    size_t after = GPOINTER_TO_SIZE(g_hash_table_lookup(self->by_id, id));
    return after ? strings_get(self->items->texts, after - 1) : NULL;
}

/* Every labeled row that was read, before corrections have replaced what they correct. */
typedef struct {
    items_t *items;
    GArray *positions;  /* of uint32_t; REPLACED for a row that a later one corrects */
    GArray *earlier;    /* of size_t: one past the row before it with the same id, or 0 */
    GHashTable *latest; /* id to one past its last row */
    size_t n_corrected;
} rows_read_t;

#define REPLACED UINT32_MAX

static void rows_read_clear(rows_read_t *self)
{
    items_destroy(&self->items);
    g_array_unref(self->positions);
    g_array_unref(self->earlier);
    g_hash_table_unref(self->latest);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rows_read_t, rows_read_clear)

/* The later label of an id wins, unless the two are the votes of two people. Takes the replaced
 * rows out of the chain that starts at `*link`. */
static void replace_earlier(rows_read_t *rows, size_t *link, const item_t *later)
{
    while (*link) {
        item_t earlier = items_get(rows->items, *link - 1);
        size_t *next = &g_array_index(rows->earlier, size_t, *link - 1);
        if (*earlier.annotator && *later->annotator &&
            !g_str_equal(earlier.annotator, later->annotator)) {
            link = next;
            continue;
        }
        rows->n_corrected += !g_str_equal(earlier.label, later->label);
        g_array_index(rows->positions, uint32_t, *link - 1) = REPLACED;
        *link = *next;
    }
}

static void add_file(labeled_files_t *self, rows_read_t *rows, const char *path,
                     const items_t *items, const progress_t *progress)
{
    size_t unlabeled = 0;
    self->items->sparse_pairs |= items->sparse_pairs;
    rows->n_corrected = 0;
    for (size_t i = 0; i < items->n; i++) {
        item_t item = items_get(items, i);
        uint32_t position = (uint32_t)self->n_read++;
        size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(rows->latest, item.id));
        if (!*item.label) {
            unlabeled++;
        } else if (known && !g_str_equal(strings_get(rows->items->texts, known - 1), item.text)) {
            progress_note(progress,
                          "%s: line %zu: skipped, because id \"%s\" came earlier with another text",
                          path, item.line, item.id);
        } else {
            replace_earlier(rows, &known, &item);
            items_add(rows->items, &item);
            g_array_append_val(rows->positions, position);
            g_array_append_val(rows->earlier, known);
            g_hash_table_insert(rows->latest, g_strdup(item.id), GSIZE_TO_POINTER(rows->items->n));
        }
    }
    if (unlabeled)
        progress_note(progress, "%s: %zu of %zu rows have no label and teach nothing", path,
                      unlabeled, items->n);
    if (rows->n_corrected)
        progress_note(progress, "%s: labels that replace an earlier one of the same id: %zu", path,
                      rows->n_corrected);
}

static void keep_standing(labeled_files_t *self, const rows_read_t *rows)
{
    for (size_t i = 0; i < rows->items->n; i++) {
        uint32_t position = g_array_index(rows->positions, uint32_t, i);
        if (position == REPLACED)
            continue;
        item_t item = items_get(rows->items, i);
        items_add(self->items, &item);
        g_array_append_val(self->positions, position);
        g_hash_table_insert(self->by_id, g_strdup(item.id), GSIZE_TO_POINTER(self->items->n));
    }
}

labeled_files_t *labeled_files_read(const json_t *paths, const json_t *options,
                                    const progress_t *progress, err_t *err)
{
    OWNED(labeled_files) *self = g_new0(labeled_files_t, 1);
    self->items = items_new();
    self->positions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    self->by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(rows_read_t) rows = {
        .items = items_new(),
        .positions = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .earlier = g_array_new(FALSE, FALSE, sizeof(size_t)),
        .latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    const char *path = NULL;
    for (size_t i = 0; i < json_array_size(paths); i++) {
        path = json_string_value(json_array_get(paths, i));
        OWNED(items) *items = item_file_read(path, options, READ_LABELED, progress, err);
        if (!items)
            return NULL;
        add_file(self, &rows, path, items, progress);
    }
    keep_standing(self, &rows);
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
