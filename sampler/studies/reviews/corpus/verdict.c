#include "sampler/studies/reviews/corpus/verdict.h"

#include "cartography/base/base.h"

enum {
    LONGEST_VERDICT = 60 /* bytes */
};

static const verdict_t verdicts[] = {
    {0, VERDICT_APPROVE, " reject rejected rejection not-approved decline clear-reject "},
    {1, VERDICT_APPROVE, " approve-with-reservations approved-with-reservations "},
    {2, VERDICT_APPROVE, " approve approved "},
    {-1, VERDICT_ACCEPT, " strong-reject strongly-reject "},
    {0.5, VERDICT_ACCEPT, " reject-and-resubmit reject-with-resubmission "},
    {1, VERDICT_ACCEPT,
     " major major-revision major-revisions major-changes revise-and-resubmit"
     " accept-with-major-revision accept-with-major-revisions reconsider-after-major-revision"
     " weak-reject weakly-reject borderline-reject lean-reject leaning-reject "},
    {1.5, VERDICT_ACCEPT, " borderline borderline-paper revision revise "},
    {2, VERDICT_ACCEPT,
     " minor minor-revision minor-revisions minor-changes accept-with-minor-revision"
     " accept-with-minor-revisions accept-after-minor-revision accept-after-minor-revisions"
     " accept-with-revisions conditional-accept weak-accept weakly-accept borderline-accept"
     " lean-accept leaning-accept "},
    {3, VERDICT_ACCEPT,
     " accept accepted accept-as-is accept-in-present-form accept-without-changes clear-accept "},
    {4, VERDICT_ACCEPT, " strong-accept strongly-accept "},
};

const verdict_t *verdict_find(const char *text)
{
    if (strnlen(text, LONGEST_VERDICT + 1) > LONGEST_VERDICT)
        return NULL;
    g_autoptr(GString) key = g_string_new(" ");
    for (const char *at = text; *at; at++) {
        if (g_ascii_isspace(*at) || g_ascii_ispunct(*at))
            continue;
        if (key->len > 1 && !g_ascii_isalnum(at[-1]))
            g_string_append_c(key, '-');
        g_string_append_c(key, g_ascii_tolower(*at));
    }
    g_string_append_c(key, ' ');
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++)
        if (strstr(verdicts[i].spellings, key->str))
            return &verdicts[i];
    return NULL;
}
