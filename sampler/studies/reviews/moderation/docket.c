#include "sampler/studies/reviews/moderation/docket.h"

#include "proto/params.h"
#include "sampler/formats/read/reader.h"
#include "sampler/studies/reviews/formats/form.h"
#include "sampler/studies/reviews/formats/load.h"
#include "sampler/studies/reviews/formats/values.h"

enum {
    MOST_NAMED = 5 /* files or notes of one kind */
};

#define TABLES "[ct]sv|xlsx|jsonl?|ndjson"

typedef struct {
    docket_t *docket;
    read_options_t table;
    strings_t *notes, *unread;
    GHashTable *seen; /* the files so far, so that one that is named twice counts once */
} gatherer_t;

static void corpus_free(void *corpus)
{
    review_corpus_destroy(&(review_corpus_t *){corpus});
}

static int by_place(const void *a, const void *b)
{
    size_t first = ((const docket_entry_t *)a)->review->place;
    size_t second = ((const docket_entry_t *)b)->review->place;
    return (first > second) - (first < second);
}

/* Takes the corpus, and returns how many reviews it had. */
static size_t add_corpus(docket_t *self, review_corpus_t *corpus)
{
    g_ptr_array_add(self->corpora, corpus);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(docket_entry_t));
    for (size_t v = 0; v < corpus->versions->len; v++) {
        const version_t *version = review_corpus_get(corpus, v);
        for (size_t r = 0; r < version->reviews->len; r++) {
            const review_t *review = version_review(version, r);
            docket_entry_t entry = {.review = review,
                                    .paper = version->paper,
                                    .title = version->title,
                                    .name = review->plain ? version->paper : review->id};
            if (review->fields->len)
                g_array_append_val(entries, entry);
        }
    }
    g_array_sort(entries, by_place);
    g_array_append_vals(self->entries, entries->data, entries->len);
    return entries->len;
}

static char *metadata_text(const json_t *metadata, const char *const *names)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)metadata, name, value) {
        g_autofree char *key = form_key(name);
        if (g_strv_contains(names, key))
            return value_text(value);
    }
    return NULL;
}

/* One text of each row, in any format of the item reader. */
static review_corpus_t *read_items(const gatherer_t *self, const char *path, err_t *err)
{
    OWNED(items) *items = items_read(path, &self->table, self->notes, err);
    g_autoptr(GPtrArray) found = versions_new();
    for (size_t i = 0; items && i < items->n; i++) {
        item_t item = items_get(items, i);
        json_auto_t *metadata = json_loads(item.metadata, 0, NULL);
        g_autofree char *paper = metadata_text(metadata, form_paper_names);
        version_t *version = version_add(found, paper ?: item.id, 1);
        version->source = g_strdup(path);
        review_t *review = version_add_review(version, item.id);
        review->reviewer = metadata_text(metadata, form_reviewer_names);
        review->source = g_strdup(path);
        review->row_id = g_strdup(item.id);
        review->place = i;
        review->line = item.line;
        review_add_field(review, MAIN_FIELD, item.text);
    }
    return items ? review_corpus_new(path, found, err) : NULL;
}

static review_corpus_t *load(const gatherer_t *self, const char *path, strings_t *other_files,
                             err_t *err)
{
    corpus_options_t options = {
        .table = self->table, .every_text = true, .other_files = other_files};
    return review_corpus_load(path, &options, self->notes, err);
}

/* Whether the options ask for one column, or for a format that has no columns. */
static bool wants_items(const read_options_t *table)
{
    return table->text || table->no_header || (table->id && !*table->id) ||
           (table->format && !g_regex_match_simple("^(" TABLES ")$", table->format, 0, 0));
}

static bool is_new(const gatherer_t *self, const char *path)
{
    return g_hash_table_add(self->seen, g_canonicalize_filename(path, NULL));
}

static bool is_own_pool(const review_corpus_t *corpus)
{
    const version_t *first = corpus->versions->len ? review_corpus_get(corpus, 0) : NULL;
    return first && first->reviews->len &&
           json_object_get(version_review(first, 0)->scores, POOL_SCORE_KEY);
}

/* A review in plain text is of the paper that its subfolder is named after. */
static void name_by_subfolder(docket_t *self, const char *path, const char *folder)
{
    docket_entry_t *entry = &g_array_index(self->entries, docket_entry_t, self->entries->len - 1);
    g_autofree char *parent =
        g_path_get_dirname(path + strlen(folder) + strspn(path + strlen(folder), "/"));
    g_autofree char *shown = g_utf8_make_valid(parent, -1);
    if (entry->review->plain && !g_str_equal(parent, "."))
        entry->paper = g_string_chunk_insert_const(self->names, shown);
}

static int read_other_file(gatherer_t *self, const char *path, const char *folder, err_t *err)
{
    g_autofree char *base = g_path_get_basename(path);
    /* "~$" starts the name of Word's and Excel's lock files. */
    bool readable = (path_has_extension(path, TABLES "|txt|text|md|docx") || !strchr(base, '.')) &&
                    !g_regex_match_simple("^((readme|licen[cs]e|copying)\\b|~\\$)", base,
                                          G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (!is_new(self, path))
        return 0;
    OWNED(strings) *notes = strings_new();
    gatherer_t quiet = {.table = self->table, .notes = notes};
    bool items = wants_items(&self->table) && path_has_extension(path, TABLES);
    OWNED(review_corpus) *corpus = NULL;
    if (readable &&
        !(corpus = items ? read_items(&quiet, path, err) : load(&quiet, path, NULL, err)))
        return -1;
    if (!corpus || is_own_pool(corpus) || !add_corpus(self->docket, g_steal_pointer(&corpus))) {
        strings_add(self->unread, path);
        return 0;
    }
    for (size_t i = 0; i < notes->n; i++)
        strings_add(self->notes, strings_get(notes, i));
    name_by_subfolder(self->docket, path, folder);
    return 0;
}

static int read_folder(gatherer_t *self, const char *folder, err_t *err)
{
    OWNED(strings) *others = strings_new();
    size_t before = self->docket->entries->len;
    review_corpus_t *corpus = load(self, folder, others, err);
    if (!corpus)
        return -1;
    add_corpus(self->docket, corpus);
    for (size_t i = 0; i < others->n; i++)
        if (read_other_file(self, strings_get(others, i), folder, err) < 0)
            return -1;
    if (self->docket->entries->len == before)
        strings_add(self->unread, folder);
    return 0;
}

static int read_file(gatherer_t *self, const char *path, err_t *err)
{
    if (!is_new(self, path))
        return 0;
    OWNED(review_corpus) *corpus =
        wants_items(&self->table) ? read_items(self, path, err) : load(self, path, NULL, err);
    /* A table without a column of prose may still be a pool, or a labeling tool's export. */
    if (corpus && !corpus->versions->len && path_has_extension(path, TABLES) &&
        !wants_items(&self->table)) {
        review_corpus_destroy(&corpus);
        corpus = read_items(self, path, err);
    }
    if (!corpus)
        return -1;
    bool may_be_empty = !corpus->versions->len && !self->table.format;
    if (!add_corpus(self->docket, g_steal_pointer(&corpus)) && !may_be_empty)
        strings_add(self->unread, path);
    return 0;
}

/* A folder of a thousand forms would say the same a thousand times. */
static void tell_notes(const gatherer_t *self, const progress_t *progress)
{
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < self->notes->n; i++) {
        const char *note = strings_get(self->notes, i);
        if (g_hash_table_add(said, strstr(note, ": left out") ?: (char *)note))
            progress_note(progress, "%s", note);
    }
    for (size_t i = 0; i < MIN(self->unread->n, MOST_NAMED); i++)
        progress_note(progress, "%s: passed over, as no review was found in it",
                      strings_get(self->unread, i));
    if (self->unread->n > MOST_NAMED)
        progress_note(progress, "passed over %zu more files", self->unread->n - MOST_NAMED);
}

docket_t *docket_read(const char *const *paths, const json_t *options, const progress_t *progress,
                      err_t *err)
{
    OWNED(docket) *self = g_new(docket_t, 1);
    *self = (docket_t){.entries = g_array_new(false, false, sizeof(docket_entry_t)),
                       .corpora = g_ptr_array_new_with_free_func(corpus_free),
                       .names = g_string_chunk_new(256)};
    OWNED(strings) *notes = strings_new(), *unread = strings_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gatherer_t gatherer = {.docket = self,
                           .table = read_options(options, READ_POOL),
                           .notes = notes,
                           .unread = unread,
                           .seen = seen};
    bool folder = false;
    for (const char *const *path = paths; *path; path++) {
        folder = g_file_test(*path, G_FILE_TEST_IS_DIR);
        if ((folder ? read_folder : read_file)(&gatherer, *path, err) < 0)
            return NULL;
    }
    tell_notes(&gatherer, progress);
    if (!self->entries->len && unread->n) {
        err_set(err, ERR_INPUT,
                "found no review: give plain text, Word files, tables, or a format of `cartal "
                "reviews export --help`");
        return NULL;
    }
    self->one_text =
        !paths[1] && !folder && (!self->entries->len || docket_get(self, 0)->review->plain);
    return g_steal_pointer(&self);
}

void docket_destroy(docket_t **self_p)
{
    docket_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_array_unref(self->entries);
    g_ptr_array_unref(self->corpora);
    g_string_chunk_free(self->names);
    g_free(self);
}
