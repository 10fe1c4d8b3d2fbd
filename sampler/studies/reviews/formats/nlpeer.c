#include "sampler/studies/reviews/formats/nlpeer.h"

#include "sampler/studies/reviews/formats/itg.h"
#include "sampler/studies/reviews/formats/readers.h"
#include "sampler/studies/reviews/formats/values.h"

bool nlpeer_is_paper(const char *folder)
{
    static const char *const signs[] = {"v1/paper.itg.json", "v1/reviews.json",
                                        "v2/paper.itg.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        g_autofree char *path = g_build_filename(folder, signs[i], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return true;
    }
    return false;
}

static json_t *read_in(const char *folder, const char *name, json_type type, err_t *err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return values_read_optional(path, type, err);
}

/* The published files have spans for each field; the documentation shows one list. */
static const json_t *of_field(const json_t *by_field, const char *name)
{
    return json_is_array(by_field) && g_str_equal(name, MAIN_FIELD)
               ? by_field
               : json_object_get(by_field, name);
}

static void read_sentences(review_field_t *field, const json_t *meta)
{
    const json_t *spans = of_field(json_object_get(meta, "sentences"), field->name);
    const json_t *ids = of_field(json_object_get(meta, NLPEER_SENTENCE_IDS), field->name);
    for (size_t i = 0; i < json_array_size(spans); i++) {
        const json_t *span = json_array_get(spans, i);
        passage_t sentence = {value_text(json_array_get(ids, i)),
                              (size_t)json_integer_value(json_array_get(span, 0)),
                              (size_t)json_integer_value(json_array_get(span, 1))};
        g_array_append_val(field->sentences, sentence);
    }
    passages_from_characters(field->sentences, field->text);
    passages_tidy(field->sentences, field->text);
}

static int read_review(const json_t *given, size_t place, version_t *version, err_t *err)
{
    json_t *report = json_object_get(given, "report"), *meta = json_object_get(given, "meta");
    if (!json_is_object(report))
        return err_set(err, ERR_INPUT, "review %zu has no `report` with its fields", place);
    g_autofree char *id = values_text(given, "rid"), *numbered = g_strdup_printf("r%zu", place);
    review_t *review = version_add_review(version, id ? id : numbered);
    review->reviewer = values_names_text(json_object_get(given, "reviewer"));
    review->license = values_text(meta, "license");
    json_object_update(review->scores, json_object_get(given, "scores"));
    json_object_update(review->meta, meta);
    json_object_del(review->meta, "sentences");
    json_object_del(review->meta, NLPEER_SENTENCE_IDS);
    const char *name;
    json_t *value;
    json_object_foreach (report, name, value) {
        g_autofree char *text = value_text(value);
        review_field_t *field = review_add_field(review, name, text);
        if (field)
            read_sentences(field, meta);
    }
    return 0;
}

static int read_version(const char *folder, version_t *version, err_t *err)
{
    json_auto_t *meta = read_in(folder, "meta.json", JSON_OBJECT, err);
    json_auto_t *graph = meta ? read_in(folder, "paper.itg.json", JSON_OBJECT, err) : NULL;
    json_auto_t *reviews = graph ? read_in(folder, "reviews.json", JSON_ARRAY, err) : NULL;
    if (!reviews)
        return -1;
    version->title = values_text(meta, "title");
    version->abstract = values_text(meta, "abstract");
    version->license = values_text(meta, "license");
    json_object_update(version->meta, meta);
    if (json_object_size(graph) && !json_is_false(json_object_get(meta, NLPEER_FULL_TEXT)) &&
        itg_read_paper(graph, version, err) < 0)
        return err_prefix(err, "%s/paper.itg.json", folder);
    for (size_t i = 0; i < json_array_size(reviews); i++)
        if (read_review(json_array_get(reviews, i), i + 1, version, err) < 0)
            return err_prefix(err, "%s/reviews.json", folder);
    return 0;
}

int nlpeer_read(const char *folder, GPtrArray *versions, err_t *err)
{
    json_auto_t *meta = read_in(folder, "meta.json", JSON_OBJECT, err);
    g_autoptr(GPtrArray) names = meta ? folder_list(folder, err) : NULL;
    g_autofree char *id = values_text(meta, NLPEER_PAPER_ID), *named = folder_name(folder);
    for (size_t i = 0; names && i < names->len; i++) {
        unsigned number = version_in_name(names->pdata[i], "");
        if (!number)
            continue;
        version_t *version = version_add(versions, id ? id : named, number);
        json_object_update(version->paper_meta, meta);
        version->decision = MAX(value_decision(json_object_get(meta, "accepted")),
                                value_decision(json_object_get(meta, "decision")));
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (read_version(path, version, err) < 0)
            return -1;
    }
    return names ? 0 : -1;
}
