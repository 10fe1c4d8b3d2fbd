#include "sampler/studies/reviews/formats/form.h"

#include "sampler/formats/span.h"
#include "sampler/studies/reviews/formats/values.h"

#include <math.h>

/* The likeliest first. */
static const char *const overall_names[] = {
    "overall", "overall_assessment", "overall_recommendation", "overall_score", "overall_rating",
    "rating",  "recommendation",     "final_rating",           "review_rating", "score",
};

/* Parts of the names of fields that hold prose. */
static const char *const prose_names[] = {
    "summary",    "strength",      "weakness",      "question",   "comment",
    "suggestion", "limitation",    "reasons_",      "requested_", "main_review",
    "concern",    "contributions", "justification", "feedback",
};

/* Fields about the reviewer or the procedure. */
static const char *const private_names[] = {"reviewer", "email", "conduct", "acknowledg",
                                            "confidential"};

enum {
    SHORTEST_PROSE = 80 /* bytes, in a field whose name says nothing */
};

char *form_key(const char *name)
{
    return g_strdelimit(g_strstrip(g_ascii_strdown(name, -1)), " -", '_');
}

static bool has_part(const char *key, const char *const *parts, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (strstr(key, parts[i]))
            return true;
    return false;
}

/* 6, "6: Weak accept" or "3 good", but not "1. The proof is wrong". */
static bool is_score(const char *text, const json_t *value)
{
    const char *rest = text + strspn(text, " +-0123456789.,");
    return !isnan(score_parse(value)) &&
           (strchr(":=/", *rest) || score_is_verdict(value) || !strchr(rest, ' '));
}

void form_read(const json_t *entries, review_t *review)
{
    json_auto_t *by_key = json_object();
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)entries, name, value) {
        g_autofree char *key = form_key(name), *text = value_text(value);
        if (!text || g_str_equal(key, "title"))
            continue;
        json_object_set(by_key, key, value);
        bool main = g_str_equal(key, "review") || g_str_equal(key, MAIN_FIELD);
        bool prose = main || has_part(key, prose_names, G_N_ELEMENTS(prose_names));
        if (is_score(text, value) && (!prose || span_is_number(span_of(text))))
            json_object_set(review->scores, key, value);
        else if ((prose || strlen(text) >= SHORTEST_PROSE) &&
                 !has_part(key, private_names, G_N_ELEMENTS(private_names)))
            review_add_field(review, main && !review->fields->len ? MAIN_FIELD : key, text);
    }
    for (size_t i = G_N_ELEMENTS(overall_names); i-- > 0;) {
        json_t *overall = json_object_get(by_key, overall_names[i]);
        if (!isnan(score_parse(overall)) || !json_object_get(review->scores, "overall"))
            json_object_set(review->scores, "overall", overall);
    }
}
