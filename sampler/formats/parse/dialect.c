#include "sampler/formats/parse/dialect.h"

#include "sampler/formats/csv_row.h"

/* How well the first rows read under one delimiter. */
typedef struct {
    dialect_t dialect;
    header_t header;
    size_t n_rows, n_fitting, n_full; /* below the header; no wider than it; as wide as it */
    size_t n_split;                   /* of more than one cell */
} trial_t;

static dialect_t dialect_of(char delimiter, const read_options_t *options)
{
    const char *quote = options->no_quotes ? "" : options->quote ? options->quote : "\"";
    return (dialect_t){
        .delimiter = delimiter, .quote = *quote, .backslashes = options->backslashes};
}

char dialect_take_declared(span_t *head)
{
    span_t rest = *head, line = span_next_line(&rest);
    if (line.length != 5 || !span_starts_with(line, "sep=") || line.bytes[4] == '"' ||
        !(g_ascii_ispunct(line.bytes[4]) || line.bytes[4] == '\t'))
        return '\0';
    *head = span_between(span_end(line), span_end(*head));
    return line.bytes[4];
}

sample_t *dialect_sample(const dialect_t *dialect, span_t head, bool whole)
{
    sample_t *sample = sample_new();
    OWNED(record) *cells = record_new();
    size_t line = 1;
    do
        cells->line = line;
    while (head.length && csv_scan(dialect, &head, whole, cells, &line) == CSV_ROW &&
           sample_add(sample, cells));
    return sample;
}

static trial_t try_delimiter(char delimiter, span_t head, const parser_t *parser)
{
    trial_t trial = {.dialect = dialect_of(delimiter, parser->options)};
    OWNED(sample) *sample = dialect_sample(&trial.dialect, head, parser->input->ended);
    trial.header = header_find(sample, parser->options);
    for (size_t i = trial.header.row + !parser->options->no_header; i < sample->n; i++) {
        trial.n_rows++;
        trial.n_fitting += sample->rows[i]->n <= trial.header.width;
        trial.n_full += sample->rows[i]->n == trial.header.width;
        trial.n_split += sample->rows[i]->n > 1;
    }
    return trial;
}

static bool is_regular(const trial_t *trial)
{
    return trial->header.width > 1 && !trial->header.row && trial->n_full == trial->n_rows;
}

/* No names further down outweigh such a table: they are part of a text. */
static bool is_plain_table(const trial_t *trial)
{
    return !trial->header.row && trial->header.known >= 2 && trial->n_fitting == trial->n_rows &&
           trial->n_split == trial->n_rows;
}

static bool is_better(const trial_t *a, const trial_t *b)
{
    if (is_plain_table(a) != is_plain_table(b))
        return is_plain_table(a);
    if (a->header.known != b->header.known)
        return a->header.known > b->header.known;
    if (a->header.known && a->header.row != b->header.row)
        return a->header.row < b->header.row;
    if ((a->header.width > 1) != (b->header.width > 1))
        return a->header.width > 1;
    return a->n_fitting + a->n_full > b->n_fitting + b->n_full;
}

static trial_t best_trial(const char *delimiters, span_t head, const parser_t *parser)
{
    trial_t best = try_delimiter(*delimiters, head, parser);
    while (*++delimiters) {
        trial_t trial = try_delimiter(*delimiters, head, parser);
        if (is_better(&trial, &best))
            best = trial;
    }
    /* Bars are common inside texts, so they count only where they make a header. */
    if (best.header.known >= 2)
        return best;
    trial_t bars = try_delimiter('|', head, parser);
    bool headed = bars.header.known >= 2 || (bars.header.known && is_regular(&bars));
    return headed && !bars.header.row && bars.header.known > best.header.known ? bars : best;
}

/* Prose has commas too, so a .txt file or a pipe is a table only on good evidence. */
bool dialect_is_table(span_t head, const parser_t *parser)
{
    const read_options_t *options = parser->options;
    if (dialect_take_declared(&head) || options->no_header || options->delimiter)
        return true;
    trial_t best = best_trial("\t,;", head, parser);
    if (best.header.known >= 2 && best.n_fitting * 2 >= best.n_rows)
        return true;
    if (best.header.width == 1) {
        g_autofree char *first = span_copy(span_trim(span_next_line(&head)));
        return g_ascii_strcasecmp(first, options->text ? options->text : "text") == 0;
    }
    if (best.header.known)
        return best.n_fitting == best.n_rows && best.n_full * 2 > best.n_rows;
    return is_regular(&best) && best.n_rows &&
           (best.dialect.delimiter == '\t' || options->mode == READ_LABELED ||
            !memmem(head.bytes, span_next_line(&(span_t){head.bytes, head.length}).length, " ", 1));
}

static char choose_delimiter(const parser_t *parser, span_t head, bool tabs)
{
    trial_t best =
        best_trial(tabs ? (parser->options->format ? "\t" : "\t,;") : ",;\t", head, parser);
    if (best.header.width > 1)
        return best.dialect.delimiter;
    /* With one column, a comma is part of the text, unless the header ends in one too. */
    span_t first = span_trim(span_next_line(&head));
    return first.length && span_end(first)[-1] == best.dialect.delimiter ? best.dialect.delimiter
                                                                         : '\n';
}

static bool is_mark(const char *text)
{
    return *text && !text[1] && (unsigned char)*text < 0x80 && !g_ascii_isalnum(*text) &&
           !strchr("\r\n", *text);
}

static bool has_single_quoted_header(span_t head, char delimiter)
{
    span_t line = span_next_line(&head);
    const char between[] = {'\'', delimiter, '\''};
    return span_starts_with(line, "'") && span_end(line)[-1] == '\'' &&
           memmem(line.bytes, line.length, between, sizeof between);
}

int dialect_choose(const parser_t *parser, span_t *head, bool tabs, dialect_t *dialect, err_t *err)
{
    const char *given = parser->options->delimiter, *quote = parser->options->quote;
    if (given && span_is_among(span_of(given), "tab \\t space"))
        given = *given == 's' ? " " : "\t";
    if (given && !is_mark(given))
        return err_set(err, ERR_USAGE,
                       "--delimiter takes one ASCII mark, tab or space, not \"%.20s\"", given);
    if (quote && *quote && !(is_mark(quote) && g_ascii_ispunct(*quote)))
        return err_set(err, ERR_USAGE, "--quote takes one ASCII mark, not \"%.20s\"", quote);
    char delimiter = dialect_take_declared(head);
    if (!delimiter)
        delimiter = given ? *given : choose_delimiter(parser, *head, tabs);
    *dialect = dialect_of(delimiter, parser->options);
    if (!quote && dialect->quote && has_single_quoted_header(*head, delimiter))
        dialect->quote = '\'';
    if (dialect->quote == delimiter)
        return err_set(err, ERR_USAGE, "the quote and the delimiter cannot both be %c", delimiter);
    return 0;
}

bool dialect_shows_quoting(const dialect_t *dialect, span_t head, bool whole)
{
    OWNED(record) *cells = record_new();
    size_t line = 0, width = 0;
    bool quotes_all = false, quotes_some = false;
    csv_result_t result = CSV_ROW;
    while (head.length && (result = csv_scan(dialect, &head, whole, cells, &line)) == CSV_ROW) {
        quotes_all |= !width && cells->fields[0].quoted;
        width = width ? width : cells->n;
        for (const field_t *cell = cells->fields; cell < cells->fields + cells->n; cell++) {
            bool stray = !cell->quoted && memchr(cell->value.bytes, '"', cell->value.length);
            bool needless = cell->quoted && !quotes_all && !csv_cell_needs_quotes(cell->value);
            if (stray || needless || cells->n > width)
                return false;
            quotes_some |= cell->quoted;
        }
    }
    return quotes_some && (result == CSV_ROW || result == CSV_INCOMPLETE);
}
