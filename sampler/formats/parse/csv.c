/* Tables whose cells are separated by commas, semicolons or tabs. */
#include "sampler/formats/limits.h"
#include "sampler/formats/parse/csv_scan.h"
#include "sampler/formats/parse/header.h"

typedef struct {
    dialect_t dialect;
    size_t header_line;
    bool noted_short_row, noted_swallowed_rows;
} csv_t;

/* How well the first rows read under one delimiter. */
typedef struct {
    dialect_t dialect;
    header_t header;
    size_t n_rows, n_fitting, n_full; /* below the header; no wider than it; as wide as it */
    size_t n_split;                   /* of more than one cell */
} trial_t;

/* Excel reads and writes a first line such as "sep=;". Takes it off `head`. */
static char take_declared_delimiter(span_t *head)
{
    span_t rest = *head, line = span_next_line(&rest);
    if (line.length != 5 || !span_starts_with(line, "sep=") || line.bytes[4] == '"' ||
        !(g_ascii_ispunct(line.bytes[4]) || line.bytes[4] == '\t'))
        return '\0';
    *head = span_between(span_end(line), span_end(*head));
    return line.bytes[4];
}

static sample_t *take_sample(const dialect_t *dialect, span_t head, bool whole)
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
    trial_t trial = {.dialect = {delimiter, parser->options->no_quotes}};
    OWNED(sample) *sample = take_sample(&trial.dialect, head, parser->input->ended);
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
    return best;
}

/* Prose has commas too, so a .txt file or a pipe is a table only on good evidence. */
static bool recognizes(span_t head, const parser_t *parser)
{
    const read_options_t *options = parser->options;
    if (take_declared_delimiter(&head) || options->no_header)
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

/* Whether the header reads "id, text, label". */
static bool has_spaced_header(const csv_t *self, span_t head)
{
    OWNED(record) *cells = record_new();
    for (size_t line = 1; line <= self->header_line;)
        if (csv_scan(&self->dialect, &head, true, cells, &line) != CSV_ROW)
            return false;
    return cells->n > 1 && span_starts_with(cells->fields[1].value, " ");
}

static const char *delimiter_name(char delimiter)
{
    const char *known = ",;\t\n", *found = strchr(known, delimiter);
    const char *names[] = {"commas", "semicolons", "tabs", "one column"};
    return found ? names[found - known] : "the declared delimiter";
}

static char choose_delimiter(const parser_t *parser, span_t head)
{
    bool tabs = parser->format == &format_tsv;
    trial_t best =
        best_trial(tabs ? (parser->options->format ? "\t" : "\t,;") : ",;\t", head, parser);
    if (best.header.width > 1)
        return best.dialect.delimiter;
    /* With one column, a comma is part of the text, unless the header ends in one too. */
    span_t first = span_trim(span_next_line(&head));
    return first.length && span_end(first)[-1] == best.dialect.delimiter ? best.dialect.delimiter
                                                                         : '\n';
}

static int open_csv(parser_t *parser, err_t *err)
{
    csv_t *self = parser->state = g_new0(csv_t, 1);
    input_t *input = parser->input;
    /* The sample must hold some whole rows, however long they are. */
    while (!input->ended && input_window(input).length < FORMAT_MAX_TEXT * 2)
        if (input_more(input, err) < 0)
            return -1;
    span_t head = input_window(input);
    char declared = take_declared_delimiter(&head);
    input->next = head.bytes;
    self->dialect.delimiter = declared ? declared : choose_delimiter(parser, head);
    self->dialect.no_quotes = parser->options->no_quotes;
    OWNED(sample) *sample = take_sample(&self->dialect, head, input->ended);
    self->header_line = header_adopt(parser, sample);
    self->dialect.skip_spaces = has_spaced_header(self, head);
    parser->decimal_comma = self->dialect.delimiter == ';';
    parser->layout = g_strdup(delimiter_name(self->dialect.delimiter));
    return 0;
}

static int take_row(const dialect_t *dialect, input_t *input, record_t *cells, err_t *err)
{
    for (;;) {
        span_t text = input_window(input);
        if (!text.length && input->ended)
            return 0;
        cells->line = input->line;
        switch (csv_scan(dialect, &text, input->ended, cells, &input->line)) {
        case CSV_ROW:
            input->next = text.bytes;
            return 1;
        case CSV_INCOMPLETE:
            if (input_more(input, err) < 0)
                return -1;
            break;
        case CSV_UNCLOSED_QUOTE:
            return input_error(input, input->line, err, "a quote in this row is never closed");
        case CSV_TEXT_AFTER_QUOTE:
            return input_error(input, input->line, err,
                               "a quoted cell in this row is not closed, or has a quote inside "
                               "that is not doubled (\"\"); --no-quotes reads quotes as text");
        case CSV_TOO_WIDE:
            err_set(err, ERR_LIMIT, "more columns than the limit of %d", FORMAT_MAX_COLUMNS);
            return input_locate(input->source->name, input->line, err);
        }
    }
}

/* Two stray quotes in a TSV file that does not quote turn the rows between them into one cell. */
static bool looks_like_rows(const parser_t *parser, const record_t *cells)
{
    size_t tabs = cells->n - 1, lines = parser->input->line - cells->line;
    for (size_t i = 0; i < cells->n; i++)
        tabs += span_count(cells->fields[i].value, '\t');
    return tabs >= lines * (parser->header->n - 1);
}

static void note_oddities(parser_t *parser, const record_t *cells)
{
    csv_t *self = parser->state;
    if (!self->noted_short_row && cells->n < parser->header->n &&
        !span_is_blank(cells->fields[0].value)) {
        self->noted_short_row = true;
        notes_add(parser->notes, parser->source->name, cells->line,
                  "the first row with fewer cells than the header; the rest are taken as empty");
    }
    if (!self->noted_swallowed_rows && self->dialect.delimiter == '\t' &&
        parser->input->line > cells->line + 1 && looks_like_rows(parser, cells)) {
        self->noted_swallowed_rows = true;
        notes_add(parser->notes, parser->source->name, cells->line,
                  "a quoted cell runs to line %zu; if those lines are rows, add --no-quotes",
                  parser->input->line - 1);
    }
}

static int next(parser_t *parser, record_t *cells, err_t *err)
{
    csv_t *self = parser->state;
    int found;
    while ((found = take_row(&self->dialect, parser->input, cells, err)) > 0) {
        if (cells->line <= self->header_line)
            continue;
        note_oddities(parser, cells);
        if ((found = header_name_cells(parser, cells, err)) != 0)
            break;
    }
    return found;
}

static void close_csv(parser_t *parser)
{
    g_free(parser->state);
}

const format_t format_csv = {
    .name = "csv",
    .extensions = " .csv ",
    .recognizes = recognizes,
    .open = open_csv,
    .next = next,
    .close = close_csv,
};

const format_t format_tsv = {
    .name = "tsv",
    .extensions = " .tsv .tab ",
    .open = open_csv,
    .next = next,
    .close = close_csv,
};
