#include "cartography/text/prose.h"

#include "cartography/text/citations.h"
#include "cartography/text/pattern.h"

enum {
    LONGEST_OTHER = 1000 /* bytes: anything longer is taken for a sentence */
};

#define QUOTED "(?:\"[^\"]*+\"|“[^”]*+”|``[^']*+''|‘[^’]*+’)"
#define ARROW "(?:-+>|=+>|→|⇒)"

/* The words of headings, of places in a paper and of a form's short answers. */
#define FORM_WORD                                                                                 \
    "(?:summary|strengths?|weak(?:ness(?:es)?| points)|strong points|pros?|cons?|positives?|"     \
    "negatives?|minor|major|main|other|general|specific|detailed|additional|comments?|issues?|"   \
    "drawbacks?|shortcomings?|flaws?|criticisms?|disadvantages?|downsides?|"                      \
    "points?|remarks?|concerns?|questions?|problems?|errors?|typos?|nits?|nitpicks?|notes?|"      \
    "suggestions?|limitations?|references?|clarity|quality|originality|novelty|significance|"     \
    "overall|review|edit|update|abstract|introduction|conclusions?|appendix|pages?|pp|pg|lines?|" \
    "sec(?:tion)?s?|fig(?:ure)?s?|tables?|eqn?s?|equations?|para(?:graph)?s?|theorem|lemma|"      \
    "and|or|et|al|etc|(?:yes|no)(?=\\PL*$)|none|na|\\p{Latin})"

const char *prose_kind_name(prose_kind_t kind)
{
    static const char *const names[] = {"sentence", "citation", "formula", "fragment"};
    return names[kind];
}

/* Words of two letters or more, without those of mathematics: "$a b$", "\alpha", "x_max", "f(". */
static size_t count_words(const char *text)
{
    static GRegex *cache;
    const GRegex *word =
        pattern_cached(&cache, "(?:\\$[^$]++\\$|https?://\\S++)(*SKIP)(*FAIL)|"
                               "(?<![\\p{L}\\d\\\\_^{])\\p{L}[\\p{L}\\p{M}'’]++(?![\\d_^({])");
    size_t count = 0;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(word, text, 0, &match); g_match_info_matches(match); count++)
        g_match_info_next(match, NULL);
    return count;
}

static bool is_formula(const char *text, size_t words)
{
    size_t signs = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        signs += strchr("\\_^{}$", *at) || g_unichar_type(character) == G_UNICODE_MATH_SYMBOL;
    }
    /* "$x = y$ is nonsense" is a sentence. */
    static GRegex *cache;
    return signs >= 2 + words * words / 2 && words <= 6 &&
           !pattern_found(&cache, "\\b(?:is|are|was|makes|looks)\\b", text, strlen(text));
}

static bool is_heading(const char *text, size_t length, size_t words)
{
    static GRegex *marked, *listed;
    return (words <= 3 && pattern_found(&marked, ":\\W*$|^#+ [^.!?]*$", text, length)) ||
           pattern_found(&listed, "(?i)^\\PL*+(?:" FORM_WORD "(?:\\PL++|$))++$", text, length);
}

static bool is_greeting(const char *text, size_t length, size_t words)
{
    static GRegex *cache;
    return words <= 4 &&
           pattern_found(&cache,
                         "(?i)^(?:dear [^,:.!]+|(?:\\w+ )?(?:regards|wishes|sincerely))[,:]?$",
                         text, length);
}

/* The paper's own words, after a bullet or their place, or with what they should be. */
static bool is_quotation(const char *text, size_t length, size_t words)
{
    static GRegex *quoted, *corrected, *arrow;
    return pattern_found(&quoted, "(?i)^(?:[^\\pL\"“`‘]|\\b" FORM_WORD "\\b)++" QUOTED "\\W*$",
                         text, length) ||
           pattern_found(&corrected,
                         "^[^\"“`‘]{0,30}" QUOTED " ?(?:" ARROW "|should (?:be|read)) ?" QUOTED
                         "\\W*$",
                         text, length) ||
           (words <= 8 && pattern_found(&arrow, "\\S ?" ARROW " ?\\S", text, length));
}

prose_kind_t prose_kind(const char *sentence)
{
    size_t length = strlen(sentence);
    if (length > LONGEST_OTHER)
        return PROSE_SENTENCE;
    if (citation_is(sentence))
        return PROSE_CITATION;
    size_t words = count_words(sentence);
    if (is_formula(sentence, words))
        return PROSE_FORMULA;
    return !words || is_heading(sentence, length, words) || is_greeting(sentence, length, words) ||
                   is_quotation(sentence, length, words)
               ? PROSE_FRAGMENT
               : PROSE_SENTENCE;
}
