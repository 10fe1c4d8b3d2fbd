#include "cartography/text/citations.h"

#include "cartography/text/pattern.h"

/* Every repeat is bounded or possessive, and no text is longer than CITATION_MAX_BYTES. */
#define YEAR "(?:19|20)\\d\\d[a-z]?\\b"
#define KEY "\\[[^\\]\\n]{1,30}\\][ .:-]*+"
#define MARK "(?:[-*•+] ?)?(?:" KEY "|\\(?\\d{1,3}[.)] ?)?"
#define NO_NAME                                                                             \
    "(?!(?:Cite|See|Read|Add|Compare|Unlike|Like|Following|In|As|By|For|From|The|Also|But|" \
    "However|Moreover|Finally|Overall|Sorry|Well|Yes|No)\\b)"
#define NAME "(?:(?:van|von|de|der|den|del|di|da|le|la) ){0,2}\\p{Lu}\\p{Ll}[\\p{L}'’-]*+"
#define INITIALS "(?:\\p{Lu}\\.[ -]?){1,3}"
#define FULL_NAME NAME " (?:" INITIALS ")?" NAME "(?: " NAME ")?"
#define AND "(?:,? (?:and|&) |[,;] )"
#define PERSON \
    "(?:" INITIALS NAME "|" NAME ", " INITIALS "|" NAME " \\p{Lu}{1,3}\\b|" FULL_NAME "|" NAME ")"
#define ET_AL ",? et\\.? al\\b\\.?"

/* The start of a list of authors. A single name counts only with initials or a year. */
#define AUTHORS                                                                           \
    "(?:" INITIALS NAME "(?:[,.:;]|" AND "| \\(|" ET_AL ")|" NAME ", " INITIALS "|" NAME  \
    " \\p{Lu}{1,3}(?:, " NAME " \\p{Lu}|" ET_AL "|(?:\\.|:|,)? \\(?" YEAR                 \
    ")|" FULL_NAME AND FULL_NAME "|" NAME ", " NAME "(?: " INITIALS ")?(?:" AND FULL_NAME \
    "|" ET_AL "|\\. [\"“])|" PERSON "(?:" ET_AL "|" AND NAME ")(?:,? \\(?" YEAR           \
    "\\)?)?(?:[.,:]| ?$| [\"“]))"

#define VENUE                                                                                   \
    "(?:\\b(?:Proceedings|Proc\\.|Journal of|Transactions on|Conference on|Advances in Neural|" \
    "ar[Xx]iv(?: preprint|: ?\\d)|CoRR|bioRxiv|University Press|PMID|(?i:doi)[:. ])|"           \
    "\\b(?:pp\\.?|[Pp]ages) ?\\d+ ?[-–]+ ?\\d+\\W*(?:" YEAR                                     \
    "|$)|\\b\\d+ ?\\(\\d+\\)[:,] ?\\d|" YEAR "; ?\\d+)"
/* A year that stands by itself or after a venue's name, and not within a sentence. */
#define DATED "(?:^|[.,\"”] ?|\\b\\p{Lu}[\\p{L}-]*+[ '’]?|[\\d)] )\\(?" YEAR "\\)?(?:[.,;]|$)"
#define ADDRESS "https?://\\S++$"

/* What a reviewer says and a title does not. */
#define VOICE                                                                                     \
    "\\b(?:(?i:the authors?|(?:this|the|your) (?:paper|manuscript|submission)|this work|please)|" \
    "(?:This|That|It|There) (?:is|was|has)|(?<=^|[.?!] )(?:I|We|You|They|See)(?= \\p{Ll}))\\b"

/* The patterns have one space where wrapped lines leave several. */
static bool matches(GRegex **cache, const char *pattern, const char *text, size_t length)
{
    char squeezed[CITATION_MAX_BYTES + 1];
    size_t n = 0;
    g_assert(length <= CITATION_MAX_BYTES);
    for (size_t i = 0; i < length; i++)
        if (text[i] != ' ' || !i || text[i - 1] != ' ')
            squeezed[n++] = text[i];
    squeezed[n] = '\0';
    return pattern_found(cache, pattern, squeezed, n);
}

static bool has_voice(const char *text, size_t length)
{
    static GRegex *cache;
    return matches(&cache, VOICE, text, length);
}

static bool starts_with_authors(const char *text, size_t length)
{
    static GRegex *cache;
    return matches(&cache, "^" MARK NO_NAME AUTHORS, text, length);
}

static bool starts_with_key(const char *text, size_t length)
{
    static GRegex *cache;
    return matches(&cache, "^(?:[-*•+] ?)?" KEY, text, length);
}

static bool has_imprint(const char *text, size_t length)
{
    static GRegex *cache;
    return matches(&cache, VENUE "|" DATED "|" ADDRESS, text, length);
}

/* "Rao, S., & Li, X. (2011).", after which the title is still to come. */
static bool is_authors_alone(const char *text, size_t length)
{
    static GRegex *cache;
    return matches(&cache,
                   "^" MARK "(?:" NAME "|\\p{Lu}{1,3}\\b|et\\.? al\\b|and\\b|[ ,.;&-])++"
                   "(?:\\(?" YEAR "\\)?[.:]?)?$",
                   text, length);
}

bool citation_may_start(const char *text, size_t length)
{
    return starts_with_key(text, length) || starts_with_authors(text, length);
}

size_t citation_length(const char *text, const size_t *ends, size_t n)
{
    size_t length = 0;
    bool title_follows = false;
    for (size_t i = 0; i < n; i++) {
        size_t start = i ? ends[i - 1] + strspn(text + ends[i - 1], " \t") : 0;
        const char *piece = text + start;
        size_t size = ends[i] - start;
        bool next_entry = i && (starts_with_key(piece, size) ||
                                (length && !title_follows && starts_with_authors(piece, size)));
        if (next_entry || has_voice(piece, size))
            break;
        bool imprint = has_imprint(piece, size);
        if (imprint || title_follows)
            length = ends[i];
        title_follows = imprint && is_authors_alone(text, ends[i]);
    }
    return length;
}

/* A title with its venue and year, or the venue alone. */
static bool ends_like_an_entry(const char *text, size_t length)
{
    static GRegex *cache;
    return pattern_found(
        &cache,
        "^" MARK "(?:In:? )?(?:\\p{Lu}\\S*+ ){0,6}" VENUE "|"
        "(?:^|[.,\"”] )(?:In )?(?:\\p{Lu}\\S*+ ){0,5}\\p{Lu}[\\p{L}.-]*+,? ?['’(]?" YEAR "\\W*$",
        text, length);
}

bool citation_is(const char *text)
{
    size_t length = strlen(text);
    if (length > CITATION_MAX_BYTES || has_voice(text, length))
        return false;
    if (starts_with_authors(text, length) && is_authors_alone(text, length))
        return true;
    return (citation_may_start(text, length) && has_imprint(text, length)) ||
           ends_like_an_entry(text, length);
}
