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
                       .meta = json_object()};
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

double review_overall(const review_t *self)
{
    return score_parse(json_object_get(self->scores, "overall"));
}

static double parse_verdict(const char *text)
{
    static const char *const spellings[][3] = {
        {"reject", "not-approved"},
        {"approve-with-reservations", "approved-with-reservations"},
        {"approve", "approved"},
    };
    g_autofree char *word = g_strdelimit(g_strstrip(g_ascii_strdown(text, -1)), " _", '-');
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (g_strv_contains(spellings[i], word))
            return (double)i;
    return NAN;
}

static double parse_text(const char *text)
{
    text = span_trim(span_of(text)).bytes;
    g_autofree char *digits = g_strndup(text, strspn(text, "+-0123456789.,"));
    char *end;
    double number = g_ascii_strtod(g_strdelimit(digits, ",", '.'), &end);
    return end > digits ? number : parse_verdict(text);
}

double score_parse(const json_t *value)
{
    double score = json_is_number(value)   ? json_number_value(value)
                   : json_is_string(value) ? parse_text(json_string_value(value))
                                           : NAN;
    return fabs(score) <= SCORE_MAX ? score : NAN;
}

bool score_is_verdict(const json_t *value)
{
    return json_is_string(value) && !isnan(parse_verdict(json_string_value(value)));
}
