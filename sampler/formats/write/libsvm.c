/* LIBSVM. Rows that came as features go back as they were; texts become hashed n-grams. */
#include "cartography/features/features.h"
#include "sampler/formats/label.h"
#include "sampler/formats/write/layout.h"

enum {
    BATCH_ROWS = 256
};

typedef struct {
    space_t *space;
    strings_t *labels, *texts; /* waiting for their features */
    GPtrArray *classes;        /* numbered from 1 */
    GHashTable *numbers;       /* by class name */
    bool numbered;             /* some class name is not a number */
} libsvm_t;

static void close_libsvm(void *state)
{
    libsvm_t *self = state;
    space_destroy(&self->space);
    strings_destroy(&self->labels);
    strings_destroy(&self->texts);
    g_hash_table_unref(self->numbers);
    g_ptr_array_unref(self->classes);
    g_free(self);
}

static size_t class_number(libsvm_t *self, const char *name)
{
    if (!g_hash_table_contains(self->numbers, name)) {
        char *kept = g_strdup(name);
        g_ptr_array_add(self->classes, kept);
        g_hash_table_insert(self->numbers, kept, GUINT_TO_POINTER(self->classes->len));
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(self->numbers, name));
}

/* Every term weighs the same, so a text has the same features in every file. */
static space_t *space_without_idf(void)
{
    OWNED(doc_counts) *counts = doc_counts_new();
    counts->texts = 2;
    for (size_t column = 0; column < SPARSE_COLUMNS; column++)
        counts->counts[column] = 2;
    return space_new(SPARSE_NGRAMS, counts, 0);
}

static libsvm_t *state_of(writer_t *writer)
{
    if (writer->state)
        return writer->state;
    libsvm_t *self = writer->state = g_new0(libsvm_t, 1);
    self->space = space_without_idf();
    self->labels = strings_new();
    self->texts = strings_new();
    self->classes = g_ptr_array_new_with_free_func(g_free);
    self->numbers = g_hash_table_new(g_str_hash, g_str_equal);
    const strings_t *classes = writer->options.classes;
    for (size_t i = 0; classes && i < classes->n; i++) {
        class_number(self, strings_get(classes, i));
        self->numbered |= !label_score(strings_get(classes, i), NULL);
    }
    return self;
}

static int append_numbers(libsvm_t *self, const char *label, bool after_numbers, GString *out,
                          err_t *err)
{
    g_auto(GStrv) names = label_split(label);
    for (char **name = names; *name; name++) {
        if (!self->numbered && !label_score(*name, NULL) && after_numbers)
            return err_set(err, ERR_INPUT, "libsvm cannot mix numbers with the label \"%s\"",
                           *name);
        self->numbered |= !label_score(*name, NULL);
    }
    for (char **name = names; *name; name++) {
        g_string_append(out, name > names ? "," : "");
        if (self->numbered)
            g_string_append_printf(out, "%zu", class_number(self, *name));
        else
            g_string_append(out, *name);
    }
    return 0;
}

typedef struct {
    uint32_t column;
    float value;
} feature_t;

static int compare_columns(const void *a, const void *b)
{
    uint32_t x = ((const feature_t *)a)->column, y = ((const feature_t *)b)->column;
    return (x > y) - (x < y);
}

static void append_features(GString *out, row_t row)
{
    g_autofree feature_t *features = g_new(feature_t, row.n_entries + 1);
    for (size_t i = 0; i < row.n_entries; i++)
        features[i] = (feature_t){row.columns[i], row.values[i]};
    qsort(features, row.n_entries, sizeof *features, compare_columns);
    for (size_t i = 0; i < row.n_entries; i++) {
        char pair[48];
        snprintf(pair, sizeof pair, " %u:%.4g", features[i].column + 1, features[i].value);
        g_string_append(out, pair);
    }
}

static void write_waiting(libsvm_t *self, GString *out)
{
    if (!self->texts->n)
        return;
    OWNED(strings) *texts = self->texts;
    OWNED(strings) *labels = self->labels;
    self->texts = strings_new();
    self->labels = strings_new();
    OWNED(features) *features = features_new(texts, SPARSE_NGRAMS);
    OWNED(rows) *rows = space_rows(self->space);
    features_prepare(features, self->space);
    features_expand(features, self->space, NULL, texts->n, rows);
    for (size_t i = 0; i < texts->n; i++) {
        append_features(g_string_append(out, strings_get(labels, i)), rows_get(rows, i));
        g_string_append_c(out, '\n');
    }
}

static int add(writer_t *writer, const item_t *item, err_t *err)
{
    libsvm_t *self = state_of(writer);
    g_autoptr(GString) label = g_string_new("");
    bool after_labels = writer->n_items > writer->losses[LOSS_UNLABELED];
    if (append_numbers(self, item->label, after_labels, label, err) < 0)
        return -1;
    writer->losses[LOSS_UNLABELED] += !label->len;
    if (writer->options.sparse_pairs) {
        g_string_append_printf(writer->buffer, "%s %s\n", label->str, item->text);
        return 0;
    }
    writer->losses[LOSS_TEXTS]++;
    strings_add(self->labels, label->str);
    strings_add(self->texts, item->text);
    if (self->texts->n == BATCH_ROWS || self->texts->starts[self->texts->n] > ITEMS_CHUNK_BYTES)
        write_waiting(self, writer->buffer);
    return 0;
}

static int finish(writer_t *writer, err_t *err G_GNUC_UNUSED)
{
    libsvm_t *self = state_of(writer);
    write_waiting(self, writer->buffer);
    g_autoptr(GString) note = g_string_new("libsvm has no class names, so they become numbers: ");
    for (size_t i = 0; i < self->classes->len; i++)
        g_string_append_printf(note, "%s%zu is \"%s\"", i ? ", " : "", i + 1,
                               (char *)self->classes->pdata[i]);
    if (self->numbered)
        strings_add(writer->notes, note->str);
    return 0;
}

const layout_t layout_libsvm = {
    .name = "libsvm",
    .extensions = " .libsvm .svm .svmlight ",
    .no_empty_answer = true,
    .media_type = "text/plain; charset=utf-8",
    .add = add,
    .finish = finish,
    .close = close_libsvm,
    .bare = true,
};
