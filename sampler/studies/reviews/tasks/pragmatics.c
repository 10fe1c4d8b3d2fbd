#include "sampler/studies/reviews/tasks/pragmatics.h"

#include "sampler/studies/reviews/formats/form.h"
#include "sampler/studies/reviews/tasks/measures.h"

enum {
    SHORTEST_SENTENCE = 6 /* characters: less is a list's number or a splitting error */
};

cases_t *pragmatics_cases_new(void)
{
    return cases_new(pragmatics_names, 0);
}

static void add_field(cases_t *cases, const char *paper, const review_field_t *field,
                      const json_t *overrides)
{
    g_autofree char *key = form_key(field->name);
    const char *chosen = json_string_value(json_object_get(overrides, key));
    pragmatics_t class = chosen ? pragmatics_of_label(chosen) : pragmatics_of_field(key);
    for (size_t s = 0; class != PRAGMATICS_NONE && s < field->sentences->len; s++) {
        g_autofree char *text = passage_text(passages_get(field->sentences, s), field->text);
        if (g_utf8_strlen(text, -1) >= SHORTEST_SENTENCE)
            cases_add(cases, (case_t){paper, text, .answer = (float)class});
    }
}

void pragmatics_add_corpus(cases_t *cases, const review_corpus_t *corpus, const json_t *overrides)
{
    for (size_t v = 0; v < corpus->versions->len; v++) {
        const version_t *version = review_corpus_get(corpus, v);
        for (size_t r = 0; r < version->reviews->len; r++)
            for (size_t f = 0; f < version_review(version, r)->fields->len; f++)
                add_field(cases, version->paper, review_field(version_review(version, r), f),
                          overrides);
    }
}

static double class_f1(const targets_t *truth, const float *outputs, const void *class)
{
    g_autofree tally_t *tallies = metric_tallies(truth, outputs);
    return tally_f1(tallies[*(const pragmatics_t *)class]);
}

json_t *pragmatics_measures(const evaluation_t *evaluation)
{
    json_t *rows = json_pack("[o, o]", measure_metric(evaluation, METRIC_MACRO_F1, 1),
                             measure_metric(evaluation, METRIC_ACCURACY, 1));
    for (pragmatics_t class = 0; class < PRAGMATICS_NONE; class ++) {
        g_autofree char *key = form_key(pragmatics_names[class]);
        g_autofree char *name = g_strconcat(key, "_f1", NULL);
        json_array_append_new(rows, measure_by(name, evaluation, class_f1, &class));
    }
    return rows;
}

json_t *pragmatics_predict(const assistant_t *model, const review_t *review, err_t *err)
{
    json_auto_t *rows = json_array();
    OWNED(strings) *texts = strings_new();
    for (size_t f = 0; f < review->fields->len; f++) {
        const review_field_t *field = review_field(review, f);
        for (size_t s = 0; s < field->sentences->len; s++) {
            const passage_t *sentence = passages_get(field->sentences, s);
            g_autofree char *text = passage_text(sentence, field->text);
            strings_add(texts, text);
            json_array_append_new(rows, json_pack("{s:s, s:s, s:s}", "sentence", sentence->id,
                                                  "field", field->name, "text", text));
        }
    }
    json_auto_t *labels =
        texts->n ? trained_predict(model->trained, texts, NULL, false, err) : json_array();
    for (size_t i = 0; i < json_array_size(labels); i++) {
        json_t *row = json_array_get(rows, i);
        json_object_update(row, json_array_get(labels, i));
        /* The model may have been trained on F1000RD's own six labels. */
        pragmatics_t class = pragmatics_of_label(json_string_value(json_object_get(row, "label")));
        json_object_set_new(row, "label", json_string(pragmatics_names[class]));
    }
    return labels ? g_steal_pointer(&rows) : NULL;
}
