#include "cartography/text/sentences.h"

#include "cartography/text/citations.h"
#include "cartography/text/pattern.h"

#include <unicode/ubrk.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#define NO_BREAK_SPACE "\u00a0"

/* Editors and mail programs wrap lines between these widths, in characters. */
enum {
    NARROWEST_WRAP = 50,
    WIDEST_WRAP = 100
};

enum {
    NAME_CONTEXT = 40, /* bytes on each side of an initial */
    MOST_CITATION_PIECES = 24
};

/* Words whose full stop does not end a sentence. "etc." is left out, as it usually does. */
static const char *const abbreviations[] = {
    "alg.",   "app.",  "approx.", "cf.",  "ch.",   "def.",  "dr.",    "e.g.",
    "eq.",    "eqn.",  "eqs.",    "fig.", "figs.", "i.e.",  "mr.",    "mrs.",
    "pp.",    "prof.", "prop.",   "ref.", "refs.", "resp.", "sec.",   "sect.",
    "suppl.", "tab.",  "thm.",    "viz.", "vol.",  "vs.",   "w.r.t.", NULL,
};

static bool is_space(const char *at)
{
    return u_isUWhiteSpace((UChar32)g_utf8_get_char(at));
}

/* "- ", "* ", "# ", "1. ", "(a) ", "[2] " and the like. */
static bool starts_list_item(const char *line)
{
    if (strchr("-*+#>", *line) || g_str_has_prefix(line, "•"))
        return true;
    const char *mark = line + (*line == '(' || *line == '[');
    size_t digits = strspn(mark, "0123456789");
    size_t length = digits ? digits : (size_t)g_ascii_isalpha(*mark);
    if (length == 0 || length > 2 || !mark[length])
        return false;
    return strchr(digits ? ".)]" : ")]", mark[length]) && mark[length + 1] == ' ';
}

/* Whether the line from `line` to `end` carries on at `next`. */
static bool is_wrapped(const char *line, const char *end, const char *next)
{
    while (end > line && g_ascii_isspace(end[-1]))
        end--;
    next += strspn(next, " \t");
    if (end == line || strchr("\r\n", *next) || starts_list_item(next))
        return false;
    if (u_islower((UChar32)g_utf8_get_char(next)))
        return true;
    long width = g_utf8_strlen(line, end - line);
    return end[-1] != ':' && width >= NARROWEST_WRAP && width <= WIDEST_WRAP;
}

/* Unicode's rules end a sentence at every line break, so wrapping becomes spaces first. */
static char *unwrap_lines(const char *text, size_t length)
{
    char *copy = g_strndup(text, length);
    for (char *at = copy; (at = strstr(at, NO_BREAK_SPACE));)
        memset(at, ' ', strlen(NO_BREAK_SPACE));
    for (char *line = copy, *end; (end = strpbrk(line, "\r\n"));) {
        char *next = end + (g_str_has_prefix(end, "\r\n") ? 2 : 1);
        if (is_wrapped(line, end, next))
            memset(end, ' ', (size_t)(next - end));
        line = next;
    }
    return copy;
}

static sentence_t trim(const char *text, size_t start, size_t end)
{
    while (start < end && is_space(text + start))
        start = (size_t)(g_utf8_next_char(text + start) - text);
    while (start < end && is_space(g_utf8_prev_char(text + end)))
        end = (size_t)(g_utf8_prev_char(text + end) - text);
    return (sentence_t){start, end};
}

static bool ends_in_abbreviation(const char *text, sentence_t piece)
{
    size_t start = piece.end;
    while (start > piece.start && (g_ascii_isalpha(text[start - 1]) || text[start - 1] == '.'))
        start--;
    g_autofree char *word = g_ascii_strdown(text + start, (gssize)(piece.end - start));
    /* "et al." ends a sentence unless its year follows. */
    if (g_str_equal(word, "al.")) {
        char next = text[piece.end + strspn(text + piece.end, " ")];
        return next == '(' || next == '[' || g_ascii_isdigit(next);
    }
    return g_strv_contains(abbreviations, word);
}

/* At most `most` bytes of the text from `start` on, in whole characters. */
static size_t reach(const char *text, size_t start, size_t most)
{
    size_t length = strnlen(text + start, most);
    while (length && (text[start + length] & 0xc0) == 0x80)
        length--;
    return length;
}

/* "J. Smith", but not "Appendix B. The proof" or "vitamin D. Patients were". */
static bool ends_in_initial(const char *text, sentence_t piece, size_t next)
{
    static GRegex *initial, *introduced, *label, *listed, *opener;
    size_t start = piece.end - MIN(piece.end - piece.start, NAME_CONTEXT);
    while ((text[start] & 0xc0) == 0x80)
        start++;
    const char *before = text + start, *after = text + next;
    size_t n_before = piece.end - start;
    if (!pattern_found(&initial, "(?:^|[ .(\\[-])\\p{Lu}\\.$", before, n_before) ||
        pattern_found(&label, "(?i)\\b(?:appendix|fig\\w*\\.?|table|panel|section|case) .\\.$",
                      before, n_before))
        return false;
    size_t n_after = reach(text, next, NAME_CONTEXT);
    if (pattern_found(&opener,
                      "^(?:The|This|That|These|It|In|If|I|We|A|Is|As|But|However|Also|Thus|Then|"
                      "Hence|Therefore|Moreover|Finally|Overall|Here|So|Why|What|How|Please)[ ,]",
                      after, n_after))
        return false;
    return pattern_found(&introduced, "(?:^|[(\\]] ?|\\b(?:by|Dr\\.|Prof\\.|\\p{Lu}\\.) ?).\\.$",
                         before, n_before) ||
           pattern_found(&listed, "^\\p{Lu}(?:\\.|[\\pL-]+(?:[,.;'’]| and | & | et al| \\())",
                         after, n_after);
}

static bool is_list_number(const char *text, sentence_t piece)
{
    return strspn(text + piece.start, "0123456789.") >= piece.end - piece.start &&
           g_ascii_isdigit(text[piece.start]) &&
           strspn(text + piece.start, "0123456789") < strlen("2000");
}

/* Whether the break that Unicode's rules put at `end`, after `piece`, is a false one. */
static bool runs_on(const char *text, sentence_t piece, size_t end, bool opens_sentence)
{
    bool at_line_end = !text[end] || strchr("\r\n", text[end - 1]);
    return !at_line_end &&
           (ends_in_abbreviation(text, piece) || ends_in_initial(text, piece, end) ||
            (opens_sentence && is_list_number(text, piece)));
}

static GArray *collect(const char *text, UBreakIterator *breaks)
{
    GArray *sentences = g_array_new(false, false, sizeof(sentence_t));
    bool continued = false;
    for (int32_t start = 0, end; (end = ubrk_next(breaks)) != UBRK_DONE; start = end) {
        sentence_t piece = trim(text, (size_t)start, (size_t)end);
        if (piece.start == piece.end)
            continue;
        if (continued)
            g_array_index(sentences, sentence_t, sentences->len - 1).end = piece.end;
        else
            g_array_append_val(sentences, piece);
        continued = runs_on(text, piece, (size_t)end, !continued);
    }
    return sentences;
}

/* How many sentences from the i-th on are one entry of a list of references; at least 1. */
static size_t citation_pieces(const char *text, const GArray *sentences, size_t i)
{
    const sentence_t *pieces = &g_array_index(sentences, sentence_t, i);
    const char *start = text + pieces[0].start;
    size_t ends[MOST_CITATION_PIECES], n = 0;
    for (; n < MIN(MOST_CITATION_PIECES, sentences->len - i); n++) {
        ends[n] = pieces[n].end - pieces[0].start;
        if (ends[n] > CITATION_MAX_BYTES ||
            (n && pieces[n - 1].end + strspn(text + pieces[n - 1].end, " \t") < pieces[n].start))
            break;
    }
    if (n < 2 || !citation_may_start(start, ends[n - 1]))
        return 1;
    size_t length = citation_length(start, ends, n), count = 1;
    while (count < n && ends[count - 1] < length)
        count++;
    return count;
}

static void join_citations(const char *text, GArray *sentences)
{
    unsigned kept = 0;
    for (size_t i = 0, count; i < sentences->len; i += count) {
        count = citation_pieces(text, sentences, i);
        g_array_index(sentences, sentence_t, kept++) =
            (sentence_t){.start = g_array_index(sentences, sentence_t, i).start,
                         .end = g_array_index(sentences, sentence_t, i + count - 1).end};
    }
    g_array_set_size(sentences, kept);
}

GArray *sentences_split(const char *text, size_t length, err_t *err)
{
    if (length > SENTENCES_MAX_BYTES) {
        err_set(err, ERR_LIMIT, "the text is longer than %d MB", SENTENCES_MAX_BYTES >> 20);
        return NULL;
    }
    if (!g_utf8_validate_len(text, length, NULL)) {
        err_set(err, ERR_INPUT, "the text is not UTF-8");
        return NULL;
    }
    g_autofree char *unwrapped = unwrap_lines(text, length);
    UErrorCode status = U_ZERO_ERROR;
    UText *source = utext_openUTF8(NULL, unwrapped, (int64_t)length, &status);
    UBreakIterator *breaks = ubrk_open(UBRK_SENTENCE, "en", NULL, 0, &status);
    ubrk_setUText(breaks, source, &status);
    GArray *sentences = U_SUCCESS(status) ? collect(unwrapped, breaks) : NULL;
    if (sentences)
        join_citations(unwrapped, sentences);
    else
        err_set(err, ERR_SYSTEM, "cannot split sentences: %s", u_errorName(status));
    ubrk_close(breaks);
    utext_close(source);
    return sentences;
}

char *sentence_text(const char *text, sentence_t sentence)
{
    GString *line = g_string_sized_new(sentence.end - sentence.start);
    for (const char *at = text + sentence.start; at < text + sentence.end;
         at = g_utf8_next_char(at)) {
        if (!is_space(at))
            g_string_append_len(line, at, g_utf8_next_char(at) - at);
        else if (line->len && line->str[line->len - 1] != ' ')
            g_string_append_c(line, ' ');
    }
    return g_string_free(line, false);
}
