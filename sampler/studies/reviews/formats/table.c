/* A review in each row of a CSV, JSON Lines or Excel file, as review data sets often come. */
#include "cartography/text/fold.h"
#include "sampler/formats/read/grid.h"
#include "sampler/studies/reviews/formats/form.h"
#include "sampler/studies/reviews/formats/readers.h"
#include "sampler/studies/reviews/formats/values.h"

#include <inttypes.h>

/* Removes the columns with these names, and returns the first one's text. */
static char *take(json_t *row, const char *const *names)
{
    char *text = NULL;
    for (; *names; names++) {
        text = text ?: values_text(row, *names);
        json_object_del(row, *names);
    }
    return text;
}

#define TAKE(row, ...) take(row, (const char *[]){__VA_ARGS__, NULL})

static json_t *row_of(const grid_t *grid, size_t i)
{
    json_t *row = json_object();
    for (size_t c = 0; c < grid->names->n; c++) {
        g_autofree char *key = form_key(strings_get(grid->names, c));
        json_object_set_new(row, key, json_string(strings_get(grid->columns[c], i)));
    }
    return row;
}

static char *trimmed(char *text)
{
    return text ? g_strstrip(text) : NULL;
}

/* From what the review says, so that it does not change when rows are moved. */
static char *made_up_id(const review_t *review)
{
    g_autofree char *text = review_text(review);
    g_autofree char *said = g_strdup_printf("%g %s", review_overall(review), text);
    return g_strdup_printf("r%016" PRIx64, text_fingerprint(said, strlen(said)));
}

/* Takes the row's columns about the paper before the rest is read as a form. Returns whether the
 * review has a text. */
static bool read_row(json_t *row, const char *text_column, GPtrArray *versions)
{
    g_autofree char *text = text_column ? TAKE(row, text_column) : NULL;
    g_autofree char *usual =
        TAKE(row, "text", "review_text", "review", MAIN_FIELD, "content", "body");
    g_autofree char *paper =
        trimmed(TAKE(row, "paper_id", "paper", "forum", "submission_id", "submission"));
    g_autofree char *title = trimmed(TAKE(row, "title", "paper_title"));
    g_autofree char *abstract = TAKE(row, "abstract");
    double number = score_parse(json_object_get(row, "version"));
    decision_t decision = MAX(value_decision(json_object_get(row, "accepted")),
                              value_decision(json_object_get(row, "decision")));
    g_free(TAKE(row, "version", "accepted", "decision", "field", "authors"));

    review_t *review = review_new(NULL);
    g_autofree char *id = trimmed(TAKE(row, "id", "review_id", "rid"));
    review->reviewer = trimmed(TAKE(row, "reviewer", "reviewer_name"));
    review->license = trimmed(TAKE(row, "license", "licence"));
    review_add_field(review, MAIN_FIELD, text_column ? text : usual);
    form_read(row, review);
    review->id = id ? g_steal_pointer(&id) : made_up_id(review);

    version_t *version = version_add(versions, paper ?: title ?: review->id,
                                     number >= 1 && number <= VERSION_MAX ? (unsigned)number : 1);
    version->title = g_steal_pointer(&title);
    version->abstract = g_steal_pointer(&abstract);
    version->decision = decision;
    g_ptr_array_add(version->reviews, review);
    return review->fields->len > 0;
}

int review_table_read(const char *path, GBytes *content, const corpus_options_t *options,
                      GPtrArray *versions, strings_t *notes, err_t *err)
{
    OWNED(grid) *grid =
        grid_read(path, &(read_options_t){.encoding = options->encoding, .content = content}, err);
    if (!grid || !grid->n_rows)
        return grid ? 0 : -1;
    g_autofree char *text_column = options->text_column ? form_key(options->text_column) : NULL;
    size_t empty = 0, first_empty = 0;
    for (size_t i = 0; i < grid->n_rows; i++) {
        json_auto_t *row = row_of(grid, i);
        if (!read_row(row, text_column, versions) && empty++ == 0)
            first_empty = grid->lines[i];
    }
    g_autofree char *names = grid_names(grid);
    if (empty == grid->n_rows || (text_column && !grid_column(grid, text_column)))
        return err_set(err, ERR_INPUT, "%s has no column of reviews: name one of %s with --text",
                       path, names);
    g_autofree char *note = g_strdup_printf(
        "%s: line %zu has no review text (%zu such rows in all)", path, first_empty, empty);
    if (empty)
        strings_add(notes, note);
    return 0;
}
