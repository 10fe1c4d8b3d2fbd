#include "sampler/formats/parse/csv_scan.h"

#include "sampler/formats/limits.h"

typedef struct {
    const dialect_t *dialect;
    const char *at, *end;
    bool last;
    char *out; /* where cells with doubled quotes go */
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

static span_t undouble_quotes(scan_t *s, span_t cell)
{
    const char *start = s->out;
    for (const char *quote; (quote = memchr(cell.bytes, '"', cell.length));) {
        s->out = mempcpy(s->out, cell.bytes, (size_t)(quote + 1 - cell.bytes));
        cell = span_between(quote + 2, span_end(cell));
    }
    s->out = mempcpy(s->out, cell.bytes, cell.length);
    return span_between(start, s->out);
}

/* `start` is just after the opening quote. Changes `s` only on success. */
static csv_result_t scan_quoted(scan_t *s, const char *start, span_t *cell)
{
    const char *at = start;
    size_t lines = 0;
    bool doubled = false;
    for (;; at++) {
        at = span_find_special(span_between(start, s->end), at, '"', '"');
        if (s->end - at < 2 && !s->last)
            return CSV_INCOMPLETE;
        if (at == s->end)
            return CSV_UNCLOSED_QUOTE;
        char following = at + 1 < s->end ? at[1] : '\0';
        if (*at == '"' && following != '"')
            break;
        lines += *at == '\n' || (*at == '\r' && following != '\n');
        doubled |= *at == '"';
        at += *at == '"';
    }
    const char *after = skip_spaces(s, at + 1);
    if (!ends_cell(s, after))
        return CSV_TEXT_AFTER_QUOTE;
    *cell = doubled ? undouble_quotes(s, span_between(start, at)) : span_between(start, at);
    s->at = after;
    s->lines += lines;
    return CSV_ROW;
}

static inline csv_result_t scan_cell(scan_t *s, span_t *cell)
{
    const char *first = skip_spaces(s, s->at);
    if (first < s->end && *first == '"' && !s->dialect->no_quotes) {
        csv_result_t result = scan_quoted(s, first + 1, cell);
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
        span_t cell;
        csv_result_t result = cells->n < FORMAT_MAX_COLUMNS ? scan_cell(&s, &cell) : CSV_TOO_WIDE;
        if (result != CSV_ROW)
            return result;
        record_add(cells, span_of(""), cell, FIELD_CELL);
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
