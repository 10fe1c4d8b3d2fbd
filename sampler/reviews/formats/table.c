/* A review in each row of a CSV, JSON Lines or Excel file, as review data sets often come. */
#include "sampler/formats/reader.h"
#include "sampler/reviews/formats/form.h"
#include "sampler/reviews/formats/readers.h"
#include "sampler/reviews/formats/values.h"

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

static json_t *columns_of(const item_t *item)
{
    json_auto_t *metadata = json_loads(item->metadata, JSON_ALLOW_NUL, NULL);
    json_t *row = json_object(), *value;
    const char *name;
    json_object_foreach (metadata, name, value) {
        g_autofree char *key = form_key(name);
        json_object_set(row, key, value);
    }
    return row;
}

static void read_row(const item_t *item, const char *field, GPtrArray *versions)
{
    json_auto_t *row = columns_of(item);
    g_autofree char *paper = TAKE(row, "paper_id", "paper", "forum", "submission_id", "submission");
    g_autofree char *title = TAKE(row, "title", "paper_title");
    double number = score_parse(json_object_get(row, "version"));
    json_object_del(row, "version");
    version_t *version = version_add(versions, paper ? g_strstrip(paper) : title ?: item->id,
                                     number >= 1 && number <= VERSION_MAX ? (unsigned)number : 1);
    version->title = g_steal_pointer(&title);
    version->abstract = TAKE(row, "abstract");
    version->decision = MAX(value_decision(json_object_get(row, "accepted")),
                            value_decision(json_object_get(row, "decision")));
    review_t *review = version_add_review(version, item->id);
    review->reviewer = TAKE(row, "reviewer", "reviewer_name");
    review->license = TAKE(row, "license", "licence");
    g_free(TAKE(row, "review", "review_id", "field", MAIN_FIELD));
    review_add_field(review, field, item->text);
    form_read(row, review);
}

int review_table_read(const char *path, GBytes *content, const corpus_options_t *options,
                      GPtrArray *versions, strings_t *notes, err_t *err)
{
    /* A label column that no file has, so that scores stay among the other columns. */
    read_options_t settings = {.text = options->text_column,
                               .label = "(none)",
                               .encoding = options->encoding,
                               .mode = READ_POOL,
                               .content = content};
    OWNED(items) *items = items_read(path, &settings, notes, err);
    g_autofree char *chosen = form_key(options->text_column ?: "text");
    bool plain = g_str_equal(chosen, "text") || g_str_equal(chosen, "review");
    for (size_t i = 0; items && i < items->n; i++) {
        item_t item = items_get(items, i);
        read_row(&item, plain ? MAIN_FIELD : chosen, versions);
    }
    return items ? 0 : -1;
}
