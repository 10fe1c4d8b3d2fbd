/* A review in each row of a CSV, JSON Lines or Excel file, as review data sets and the exports of
 * conference systems come. In JSON, a row may also be a paper with a list of `reviews`. */
#include "cartography/text/fold.h"
#include "sampler/formats/read/grid.h"
#include "sampler/formats/read/ids.h"
#include "sampler/studies/reviews/formats/form.h"
#include "sampler/studies/reviews/formats/readers.h"
#include "sampler/studies/reviews/formats/values.h"

#include <inttypes.h>

typedef struct {
    const corpus_options_t *options;
    GPtrArray *versions;
    char *text_column, *id_column; /* the form_keys of those that were named */
    json_t *prose;                 /* as form_read takes it */
    GHashTable *ids;               /* from a paper's and a review's id to how often they came */
    seen_t *texts;
} table_reader_t;

/* Removes the columns with these names, and returns the first one's text. */
static char *take(json_t *row, const char *const *names)
{
    char *text = NULL;
    for (; *names; names++) {
        if (json_is_array(json_object_get(row, *names)))
            continue;
        text = text ?: values_text(row, *names);
        json_object_del(row, *names);
    }
    return text;
}

#define TAKE(row, ...) take(row, (const char *[]){__VA_ARGS__, NULL})

static char *trimmed(char *text)
{
    return text ? g_strstrip(text) : NULL;
}

/* An object's entries count as the row's own, unless it has one of that name. */
static void set_cell(json_t *row, const char *name, json_t *value, bool nested)
{
    g_autofree char *key = form_key(name);
    value = json_object_get(value, "value") ?: value;
    if (!json_is_object(value) || nested) {
        if (!nested || !json_object_get(row, key))
            json_object_set(row, key, value);
        return;
    }
    const char *inner_name;
    json_t *inner;
    json_object_foreach (value, inner_name, inner)
        set_cell(row, inner_name, inner, true);
}

static json_t *row_of(const grid_t *grid, size_t i)
{
    json_t *row = json_object();
    for (size_t c = 0; c < grid->names->n; c++) {
        const char *cell = strings_get(grid->columns[c], i);
        json_auto_t *value = *cell == '{' || *cell == '[' ? json_loads(cell, 0, NULL) : NULL;
        value = value ?: json_string(cell);
        set_cell(row, strings_get(grid->names, c), value, false);
    }
    return row;
}

/* A column is prose in every row if it is in one: "Rubbish" has no full stop. */
static json_t *prose_columns(const grid_t *grid)
{
    json_t *prose = json_object();
    for (size_t c = 0; c < grid->names->n; c++) {
        g_autofree char *key = form_key(strings_get(grid->names, c));
        for (size_t i = 0; i < grid->n_rows && !json_object_get(prose, key); i++)
            if (form_reads_as_prose(strings_get(grid->columns[c], i)))
                json_object_set_new(prose, key, json_true());
    }
    return prose;
}

/* From what the review says, so that it does not change when rows are moved. */
static char *made_up_id(const review_t *review)
{
    g_autofree char *text = review_text(review);
    g_autofree char *said = g_strdup_printf("%g %s", review_overall(review), text);
    return g_strdup_printf("r%016" PRIx64, text_fingerprint(said, strlen(said)));
}

/* A corpus drops a review whose id and text came before. Two people may say the same, though. */
static void make_id_unique(table_reader_t *self, const char *paper, review_t *review, bool given)
{
    if (!self->options->every_text && (given || !review->reviewer))
        return;
    char *key = g_strjoin("\n", paper, review->id, NULL);
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(self->ids, key)) + 1;
    g_hash_table_insert(self->ids, key, GSIZE_TO_POINTER(count));
    if (count > 1) {
        g_autofree char *first = review->id;
        review->id = g_strdup_printf("%s-%zu", first, count);
    }
}

/* The id that `cartal import` would give a row that has none. */
static char *item_id(table_reader_t *self, const review_t *review)
{
    OWNED(strings) *ids = strings_new();
    ids_make_one(self->texts, span_of(review->fields->len ? review_field(review, 0)->text : ""),
                 ids);
    return g_strdup(strings_get(ids, 0));
}

/* Takes the row's columns about the paper before the rest is read as a form. Returns whether the
 * review has a text. */
static bool read_row(table_reader_t *self, json_t *row, size_t line)
{
    g_autofree char *text = self->text_column ? TAKE(row, self->text_column) : NULL;
    g_autofree char *id = self->id_column ? trimmed(TAKE(row, self->id_column)) : NULL;
    g_autofree char *usual =
        TAKE(row, "text", "review_text", "review", MAIN_FIELD, "content", "body");
    g_autofree char *paper = trimmed(take(row, form_paper_names));
    g_autofree char *title = trimmed(TAKE(row, "title", "paper_title"));
    g_autofree char *abstract = TAKE(row, "abstract");
    double number = score_parse(json_object_get(row, "version"));
    decision_t decision = MAX(value_decision(json_object_get(row, "accepted")),
                              value_decision(json_object_get(row, "decision")));
    g_free(TAKE(row, "version", "accepted", "decision", "field", "authors"));

    review_t *review = review_new(NULL);
    id = id ?: trimmed(TAKE(row, "id", "review_id", "rid", "item_id", "uid", "guid", "#"));
    review->line = line;
    review->reviewer = trimmed(take(row, form_reviewer_names));
    review->license = trimmed(TAKE(row, "license", "licence"));
    review_add_field(review, MAIN_FIELD, self->text_column ? text : usual);
    form_read(row, self->prose, review);
    review->id = id ? g_strdup(id) : made_up_id(review);
    review->row_id = id ? g_strdup(id) : item_id(self, review);

    version_t *version = version_add(self->versions, paper ?: title ?: review->id,
                                     number >= 1 && number <= VERSION_MAX ? (unsigned)number : 1);
    make_id_unique(self, version->paper, review, id);
    version->title = g_steal_pointer(&title);
    version->abstract = g_steal_pointer(&abstract);
    version->decision = decision;
    g_ptr_array_add(version->reviews, review);
    return review->fields->len > 0;
}

/* Each of a paper's reviews is read as a row that also has the paper's cells. */
static bool read_paper_row(table_reader_t *self, json_t *row, size_t line)
{
    json_auto_t *reviews = json_incref(json_object_get(row, "reviews"));
    json_object_del(row, "reviews");
    g_autofree char *paper = TAKE(row, "paper_id", "id");
    json_object_set_new(row, "paper_id", json_string(paper));
    bool has_text = false;
    for (size_t i = 0; i < json_array_size(reviews); i++) {
        json_auto_t *own = json_copy(row);
        set_cell(own, "review", json_array_get(reviews, i), false);
        has_text |= read_row(self, own, line);
    }
    return has_text;
}

static int check_named(const grid_t *grid, const char *path, const char *option, const char *name,
                       err_t *err)
{
    if (!name || grid_column(grid, name))
        return 0;
    g_autofree char *names = grid_names(grid);
    return err_set(err, ERR_INPUT, "%s has no column of %s: name one of %s with --%s", path,
                   g_str_equal(option, "id") ? "ids" : "reviews", names, option);
}

static size_t read_rows(const grid_t *grid, const corpus_options_t *options, GPtrArray *versions,
                        size_t *first_empty)
{
    g_autofree char *text = options->table.text ? form_key(options->table.text) : NULL;
    g_autofree char *id = options->table.id ? form_key(options->table.id) : NULL;
    json_auto_t *prose = prose_columns(grid);
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    OWNED(seen) *texts = seen_new();
    table_reader_t self = {.options = options,
                           .versions = versions,
                           .text_column = text,
                           .id_column = id,
                           .prose = prose,
                           .ids = ids,
                           .texts = texts};
    size_t empty = 0;
    for (size_t i = 0; i < grid->n_rows; i++) {
        json_auto_t *row = row_of(grid, i);
        bool of_paper = json_is_array(json_object_get(row, "reviews"));
        if (!(of_paper ? read_paper_row : read_row)(&self, row, grid->lines[i]) && empty++ == 0)
            *first_empty = grid->lines[i];
    }
    return empty;
}

int review_table_read(const char *path, GBytes *content, const corpus_options_t *options,
                      GPtrArray *versions, strings_t *notes, err_t *err)
{
    read_options_t settings = options->table;
    settings.content = content;
    settings.encoding = content ? NULL : settings.encoding;
    OWNED(grid) *grid = grid_read(path, &settings, err);
    if (!grid || !grid->n_rows)
        return grid ? 0 : -1;
    if (check_named(grid, path, "text", settings.text, err) < 0 ||
        check_named(grid, path, "id", settings.id, err) < 0)
        return -1;
    size_t first_empty = 0, empty = read_rows(grid, options, versions, &first_empty);
    if (empty == grid->n_rows && options->every_text) {
        g_ptr_array_set_size(versions, 0);
        return 0;
    }
    g_autofree char *names = grid_names(grid);
    if (empty == grid->n_rows)
        return err_set(err, ERR_INPUT, "%s has no column of reviews: name one of %s with --text",
                       path, names);
    g_autofree char *note = g_strdup_printf(
        "%s: line %zu has no review text (%zu such rows in all)", path, first_empty, empty);
    if (empty)
        strings_add(notes, note);
    return 0;
}
