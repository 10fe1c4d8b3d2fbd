/* DISAPERE (Kennard et al. 2022): one review in each file, already in sentences. */
#include "sampler/studies/reviews/formats/readers.h"
#include "sampler/studies/reviews/formats/values.h"

static bool recognizes(const json_t *value)
{
    return json_is_array(json_object_get(value, "review_sentences"));
}

static void read_sentences(const json_t *sentences, review_t *review)
{
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GArray) passages = passages_new();
    for (size_t i = 0; i < json_array_size(sentences); i++) {
        const json_t *sentence = json_array_get(sentences, i);
        g_autofree char *words = values_text(sentence, "text") ?: value_text(sentence);
        const char *suffix = json_string_value(json_object_get(sentence, "suffix")) ?: "";
        if (!words)
            continue;
        passage_t passage = {.start = text->len, .end = text->len + strlen(words)};
        g_array_append_val(passages, passage);
        g_string_append_printf(text, "%s%s", words, strchr(suffix, '\n') ? "\n" : " ");
    }
    review_field_t *field = review_add_field(review, MAIN_FIELD, text->str);
    if (!field)
        return;
    g_array_append_vals(field->sentences, passages->data, passages->len);
    passages_tidy(field->sentences, field->text);
}

static int read_review(const json_t *value, const char *name, GPtrArray *versions,
                       err_t *err G_GNUC_UNUSED)
{
    const json_t *meta = json_object_get(value, "metadata");
    g_autofree char *id = values_text(meta, "review_id"), *forum = values_text(meta, "forum_id");
    g_autofree char *numbered = g_strdup_printf("%s-%u", name, versions->len + 1);
    version_t *version = version_add(versions, forum ?: id ?: numbered, 1);
    version->title = values_text(meta, "title");
    review_t *review = version_add_review(version, id ?: numbered);
    review->reviewer = values_text(meta, "reviewer");
    json_object_set(review->scores, "overall", json_object_get(meta, "rating"));
    read_sentences(json_object_get(value, "review_sentences"), review);
    if (json_array_size(json_object_get(value, "rebuttal_sentences")))
        version_add_aside(version, "rebuttal", ASIDE_COMMENTS);
    return 0;
}

const json_reader_t disapere_reader = {recognizes, read_review};
