#include "sampler/studies/reviews/formats/form.h"

#include "cartography/text/pattern.h"
#include "sampler/formats/span.h"
#include "sampler/studies/reviews/formats/values.h"

#include <math.h>

const char *const form_paper_names[] = {"paper_id",
                                        "paper",
                                        "forum",
                                        "submission_id",
                                        "submission",
                                        "submission_#",
                                        "paper_#",
                                        "paper_number",
                                        "submission_number",
                                        "manuscript_id",
                                        "manuscript_number",
                                        "manuscript",
                                        NULL};
const char *const form_reviewer_names[] = {"reviewer", "reviewer_name", "member_name",
                                           "referee",  "reviewer_id",   NULL};

/* The likeliest first. */
static const char *const overall_names[] = {
    "overall",
    "overall_assessment",
    "overall_recommendation",
    "overall_score",
    "overall_rating",
    "overall_evaluation",
    "overall_merit",
    "rating",
    "recommendation",
    "final_rating",
    "review_rating",
    "score",
    "total_score",
    "verdict",
};

#define WORD(words) "(?:^|[^a-z])(?:" words ")(?:$|[^a-z])"

enum {
    SHORTEST_PROSE = 80, /* bytes, of a text without a full stop */
    LONGEST_SCALE = 30   /* bytes after the slash of "3/5 (fair)" */
};

char *form_key(const char *name)
{
    return g_strdelimit(g_strstrip(g_ascii_strdown(name, -1)), " -", '_');
}

static bool matches(GRegex **cache, const char *pattern, const char *text)
{
    return pattern_found(cache, pattern, text, strlen(text));
}

bool form_names_prose(const char *key)
{
    static GRegex *cache;
    return matches(&cache,
                   "summary|strength|weakness|question|comment|suggestion|limitation|reasons_|"
                   "requested_|main_review|concern|contributions|justification|feedback|remark|"
                   "critique|typos|^(?:review|main|pros|cons|report)(?:_?\\d+)?$",
                   key);
}

bool form_reads_as_prose(const char *text)
{
    static GRegex *stop, *address;
    return matches(&stop, "\\s\\S{0,40}[\\pL\\d)\"”]{2}[.!?]+[\"”)]*(?:\\s|$)|\\pL[。！？]",
                   text) ||
           (strlen(text) >= SHORTEST_PROSE && !matches(&address, "^[!-~]++$", text));
}

/* Why a field of this name is no part of the review's text; or NULL. */
static const char *reason_in_name(const char *key)
{
    static GRegex *secret, *for_editors, *procedure, *authors_own;
    if (matches(&secret, "(?<!non_)confidential|private|email", key) ||
        (!strstr(key, "author") &&
         matches(&for_editors,
                 WORD("(?:to|for)_(?:the_)?(?:editor|chair|area_chair|pc|ac|program\\w*)s?"), key)))
        return FORM_PRIVATE;
    if (matches(&procedure,
                "conduct|acknowledg|complian|certif|consent|confirm|declaration|attest|agreement|"
                "checklist|policy|knowledge_of|flag_for|llm_us|"
                "(?:experience|review)_assessment|expertise|confidence",
                key))
        return FORM_FIXED;
    return matches(&authors_own, "^(?:authors?_)?(?:rebuttal|response|reply)$", key)
               ? "the authors' words"
               : NULL;
}

/* About the paper or a person, however long. */
static bool names_a_detail(const char *key)
{
    static GRegex *cache;
    return matches(&cache,
                   WORD("name|reviewer|affiliation|institution|keywords?|topics?|track|venue|area|"
                        "date|time|url|link|pdf|file|path|id|tl;?dr|title|abstract"),
                   key);
}

static bool is_pledge(const char *text)
{
    static GRegex *cache;
    return matches(
        &cache, "^(?:Yes[,.] )?I (?:hereby )?(?:confirm|certify|affirm|attest|declare) that", text);
}

/* 6, "6: Weak accept" or "3/5", but not "1. The proof is wrong" or "2/3 of it is padding". */
static bool is_score(const char *text, const json_t *value)
{
    const char *rest = text + strspn(text, " +-0123456789.,");
    if (isnan(score_parse(value)))
        return false;
    if (*rest == '/')
        return strlen(rest) <= LONGEST_SCALE && !form_reads_as_prose(rest);
    return strchr(":=", *rest) || score_verdict(value) || !strchr(rest, ' ');
}

static void read_entry(review_t *review, const char *key, json_t *value, const char *text,
                       bool prose_elsewhere)
{
    bool named = form_names_prose(key);
    if (is_score(text, value) && (!named || span_is_number(span_of(text)))) {
        json_object_set(review->scores, key, value);
        return;
    }
    bool prose = named || (!names_a_detail(key) && (prose_elsewhere || form_reads_as_prose(text)));
    const char *reason = reason_in_name(key) ?: !named && is_pledge(text) ? FORM_FIXED : NULL;
    bool main = g_str_equal(key, "review") || g_str_equal(key, MAIN_FIELD);
    if (!prose)
        json_object_set(review->choices, key, value);
    else if (reason)
        json_object_set_new(review->left_out, key, json_string(reason));
    else
        review_add_field(review, main && !review->fields->len ? MAIN_FIELD : key, text);
}

/* A list of sentences is prose with one on each line. Any other list is ticked boxes. */
static char *text_of(const json_t *value)
{
    if (!json_is_array(value))
        return value_text(value);
    g_autoptr(GString) lines = g_string_new("");
    for (size_t i = 0; i < json_array_size(value); i++) {
        g_autofree char *line = value_text(json_array_get(value, i));
        if (line)
            g_string_append_printf(lines, "%s%s", lines->len ? "\n\n" : "", line);
    }
    return form_reads_as_prose(lines->str) ? g_strdup(lines->str) : NULL;
}

void form_read(const json_t *entries, const json_t *prose, review_t *review)
{
    json_auto_t *by_key = json_object();
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)entries, name, value) {
        g_autofree char *key = form_key(name), *text = text_of(value);
        if (json_is_object(value) || json_is_object(json_array_get(value, 0)))
            json_object_set_new(review->left_out, key, json_string(FORM_NESTED));
        if (!text || g_str_equal(key, "title"))
            continue;
        json_object_set(by_key, key, value);
        read_entry(review, key, value, text, json_object_get(prose, key));
    }
    for (size_t i = G_N_ELEMENTS(overall_names); i-- > 0;) {
        json_t *overall = json_object_get(by_key, overall_names[i]);
        if (!isnan(score_parse(overall)) || !json_object_get(review->scores, "overall"))
            json_object_set(review->scores, "overall", overall);
    }
}
