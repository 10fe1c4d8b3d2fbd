#include "sampler/studies/reviews/corpus/review.h"

#include "sampler/formats/span.h"

#include <math.h>

enum {
    SCORE_MAX = 1000000
};

static void field_free(void *element)
{
    review_field_t *self = element;
    g_free(self->name);
    g_free(self->text);
    g_array_unref(self->sentences);
    g_free(self);
}

review_t *review_new(const char *id)
{
    review_t *self = g_new(review_t, 1);
    *self = (review_t){.id = g_strdup(id),
                       .fields = g_ptr_array_new_with_free_func(field_free),
                       .scores = json_object(),
                       .meta = json_object(),
                       .choices = json_object(),
                       .left_out = json_object()};
    return self;
}

void review_destroy(review_t **self_p)
{
    review_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->id);
    g_free(self->reviewer);
    g_free(self->license);
    g_ptr_array_unref(self->fields);
    json_decref(self->scores);
    json_decref(self->meta);
    g_free(self->source);
    g_free(self->row_id);
    json_decref(self->choices);
    json_decref(self->left_out);
    g_free(self);
}

review_field_t *review_add_field(review_t *self, const char *name, const char *text)
{
    if (!text || span_is_blank(span_of(text)))
        return NULL;
    review_field_t *field = g_new(review_field_t, 1);
    *field = (review_field_t){g_strdup(name), g_strdup(text), passages_new()};
    g_ptr_array_add(self->fields, field);
    return field;
}

bool review_starts_line(const review_field_t *field, size_t i)
{
    size_t after = i ? passages_get(field->sentences, i - 1)->end : 0;
    return i && memchr(field->text + after, '\n', passages_get(field->sentences, i)->start - after);
}

char *review_text(const review_t *self)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < self->fields->len; i++) {
        g_string_append(text, i ? "\n\n" : "");
        span_append(text, span_trim(span_of(review_field(self, i)->text)));
    }
    return g_string_free(text, false);
}

size_t review_count_sentences(const review_t *self)
{
    size_t count = 0;
    for (size_t i = 0; i < self->fields->len; i++)
        count += review_field(self, i)->sentences->len;
    return count;
}

void review_list_sentences(const review_t *self, strings_t *texts)
{
    for (size_t f = 0; f < self->fields->len; f++) {
        const review_field_t *field = review_field(self, f);
        for (size_t s = 0; s < field->sentences->len; s++) {
            g_autofree char *text = passage_text(passages_get(field->sentences, s), field->text);
            strings_add(texts, text);
        }
    }
}

double review_overall(const review_t *self)
{
    return score_parse(json_object_get(self->scores, "overall"));
}

static double parse_text(const char *text)
{
    text = span_trim(span_of(text)).bytes;
    g_autofree char *digits = g_strndup(text, strspn(text, "+-0123456789.,"));
    char *end;
    double number = g_ascii_strtod(g_strdelimit(digits, ",", '.'), &end);
    if (end > digits)
        return number;
    const verdict_t *verdict = verdict_find(text);
    return verdict ? verdict->score : NAN;
}

double score_parse(const json_t *value)
{
    double score = json_is_number(value)   ? json_number_value(value)
                   : json_is_string(value) ? parse_text(json_string_value(value))
                                           : NAN;
    return fabs(score) <= SCORE_MAX ? score : NAN;
}

const verdict_t *score_verdict(const json_t *value)
{
    return json_is_string(value) ? verdict_find(json_string_value(value)) : NULL;
}
