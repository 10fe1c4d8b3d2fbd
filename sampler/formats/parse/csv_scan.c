#include "sampler/formats/parse/csv_scan.h"

#include "sampler/formats/limits.h"

typedef struct {
    const dialect_t *dialect;
    const char *at, *end;
    bool last;
    char *out; /* where cells with escaped quotes go */
    size_t lines;
} scan_t;

static inline bool ends_cell(const scan_t *s, const char *at)
{
    return at == s->end || *at == s->dialect->delimiter || *at == '\n' || *at == '\r';
}

static inline const char *skip_spaces(const scan_t *s, const char *at)
{
    while (at < s->end && *at == ' ')
        at++;
    return at;
}

static inline span_t scan_plain(scan_t *s)
{
    const char *start = s->at;
    char delimiter = s->dialect->delimiter;
    while (!ends_cell(
        s, s->at = span_find_special(span_between(start, s->end), s->at, delimiter, delimiter)))
        s->at++;
    return span_between(start, s->at);
}

/* Whether the byte at `at`, within quotes, only says that the next one is ordinary. */
static inline bool escapes(const dialect_t *dialect, const char *at, char following)
{
    bool backslash = dialect->backslashes && *at == '\\';
    return following == dialect->quote ? backslash || *at == following
                                       : backslash && following == '\\';
}

static span_t undouble_quotes(scan_t *s, span_t cell)
{
    const char *start = s->out;
    for (const char *quote; (quote = memchr(cell.bytes, s->dialect->quote, cell.length));) {
        s->out = mempcpy(s->out, cell.bytes, (size_t)(quote + 1 - cell.bytes));
        cell = span_between(quote + 2, span_end(cell));
    }
    s->out = mempcpy(s->out, cell.bytes, cell.length);
    return span_between(start, s->out);
}

static span_t unescape(scan_t *s, span_t cell)
{
    const char *start = s->out, *end = span_end(cell);
    for (const char *at = cell.bytes, *stop; at < end; at = stop + 1) {
        stop = span_find_special(cell, at, s->dialect->quote, '\\');
        s->out = mempcpy(s->out, at, (size_t)(stop - at));
        if (stop == end)
            break;
        stop += stop + 1 < end && escapes(s->dialect, stop, stop[1]);
        *s->out++ = *stop;
    }
    return span_between(start, s->out);
}

/* `start` is just after the opening quote. Changes `s` only on success. */
static csv_result_t scan_quoted(scan_t *s, const char *start, span_t *cell)
{
    const char *at = start;
    size_t lines = 0;
    bool escaped = false;
    char quote = s->dialect->quote, other = s->dialect->backslashes ? '\\' : quote;
    for (;; at++) {
        at = span_find_special(span_between(start, s->end), at, quote, other);
        if (s->end - at < 2 && !s->last)
            return CSV_INCOMPLETE;
        if (at == s->end)
            return CSV_UNCLOSED_QUOTE;
        char following = at + 1 < s->end ? at[1] : '\0';
        bool escape = *at == quote ? following == quote : escapes(s->dialect, at, following);
        if (*at == quote && !escape)
            break;
        lines += *at == '\n' || (*at == '\r' && following != '\n');
        escaped |= escape;
        at += escape;
    }
    const char *after = s->dialect->delimiter == ' ' ? at + 1 : skip_spaces(s, at + 1);
    if (!ends_cell(s, after))
        return CSV_TEXT_AFTER_QUOTE;
    *cell = span_between(start, at);
    if (escaped)
        *cell = s->dialect->backslashes ? unescape(s, *cell) : undouble_quotes(s, *cell);
    s->at = after;
    s->lines += lines;
    return CSV_ROW;
}

static inline csv_result_t scan_cell(scan_t *s, span_t *cell, bool *quoted)
{
    const char *first = s->dialect->delimiter == ' ' ? s->at : skip_spaces(s, s->at);
    if (first < s->end && *first == s->dialect->quote) {
        csv_result_t result = scan_quoted(s, first + 1, cell);
        *quoted = result == CSV_ROW;
        bool lenient = s->dialect->delimiter == '\t' || first > s->at ||
                       (s->dialect->delimiter == '\n' && result == CSV_TEXT_AFTER_QUOTE);
        if (result == CSV_ROW || result == CSV_INCOMPLETE || !lenient)
            return result;
    }
    if (s->dialect->skip_spaces)
        s->at = first;
    *cell = scan_plain(s);
    return CSV_ROW;
}

csv_result_t csv_scan(const dialect_t *dialect, span_t *text, bool last, record_t *cells,
                      size_t *lines)
{
    scan_t s = {dialect, text->bytes, span_end(*text), last, record_reset(cells, text->length)};
    for (;; s.at++) {
        span_t cell = {0};
        bool quoted = false;
        csv_result_t result =
            cells->n < FORMAT_MAX_COLUMNS ? scan_cell(&s, &cell, &quoted) : CSV_TOO_WIDE;
        if (result != CSV_ROW)
            return result;
        record_add(cells, span_of(""), cell, FIELD_CELL);
        cells->fields[cells->n - 1].quoted = quoted;
        if (s.at == s.end || *s.at == '\n' || *s.at == '\r')
            break;
    }
    s.at += s.at < s.end && *s.at == '\r' && (s.at + 1 == s.end || s.at[1] == '\n');
    if (s.at == s.end && !last)
        return CSV_INCOMPLETE;
    *text = span_between(s.at + (s.at < s.end), s.end);
    *lines += s.lines + 1;
    return CSV_ROW;
}
