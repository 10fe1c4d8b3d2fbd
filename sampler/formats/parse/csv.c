/* Tables whose cells are separated by commas, tabs or another mark. */
#include "sampler/formats/csv_row.h"
#include "sampler/formats/limits.h"
#include "sampler/formats/parse/dialect.h"

typedef struct {
    dialect_t dialect;
    size_t header_line;
    bool noted_short_row, noted_swallowed_rows, noted_quotes, noted_backslashes;
} csv_t;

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
    const char *known = ",;\t\n| ", *found = strchr(known, delimiter);
    const char *names[] = {"commas", "semicolons", "tabs", "one column", "bars", "spaces"};
    return found ? names[found - known] : "the declared delimiter";
}

static void note_single_quotes(const parser_t *parser, const sample_t *sample)
{
    size_t line = 0, n_enclosed = 0, n_open = 0;
    for (size_t r = 0; r < sample->n && !parser->options->quote && !parser->options->no_quotes;
         r++) {
        bool open = false;
        for (size_t i = 0; i < sample->rows[r]->n; i++) {
            const char *cell = strings_get(sample->rows[r], i);
            open |= *cell == '\'';
            if (open && *cell && cell[1] && g_str_has_suffix(cell, "'")) {
                line = n_enclosed++ ? line : sample->lines[r];
                open = false;
            }
        }
        n_open += open;
    }
    if (n_enclosed > n_open && n_enclosed * 10 >= sample->n)
        notes_add(parser->notes, parser->source->name, line,
                  "single quotes are read as text; if they enclose cells, add --quote \"'\"");
}

static bool shows_quoting(const parser_t *parser)
{
    const csv_t *self = parser->state;
    return dialect_shows_quoting(&self->dialect, input_window(parser->input), parser->input->ended);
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
    if (dialect_choose(parser, &head, parser->format == &format_tsv, &self->dialect, err) < 0)
        return -1;
    input->next = head.bytes;
    OWNED(sample) *sample = dialect_sample(&self->dialect, head, input->ended);
    self->header_line = header_adopt(parser, sample);
    self->dialect.skip_spaces = has_spaced_header(self, head);
    parser->decimal_comma = self->dialect.delimiter == ';';
    parser->layout = g_strdup(delimiter_name(self->dialect.delimiter));
    note_single_quotes(parser, sample);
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
                               "that is not doubled (\"\"); --no-quotes reads quotes as text, and "
                               "--backslashes reads \\\" as one");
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

static void note_backslashes(parser_t *parser, size_t line, span_t cell)
{
    csv_t *self = parser->state;
    if (self->noted_backslashes || !self->dialect.quote || span_end(cell)[-1] != '"' ||
        !memmem(cell.bytes, cell.length, "\\\"", 2))
        return;
    self->noted_backslashes = true;
    notes_add(parser->notes, parser->source->name, line,
              "a cell is kept with its quotes and its \\\"; if R or the like wrote it, add "
              "--backslashes");
}

/* Between tabs, many never quote, and then a text in quotes loses them. A writer that does quote
 * shows it by a cell that needs it, or by quoting the header. */
static void note_quotes(parser_t *parser, const record_t *cells)
{
    csv_t *self = parser->state;
    for (size_t i = 0; i < cells->n; i++) {
        span_t cell = cells->fields[i].value;
        if (!cells->fields[i].quoted && !span_starts_with(cell, "\""))
            continue;
        if (!cells->fields[i].quoted) {
            note_backslashes(parser, cells->line, cell);
            continue;
        }
        if (self->noted_quotes)
            continue;
        self->noted_quotes = true;
        const char *special = span_find_special(cell, cell.bytes, '"', '"');
        if (cells->line > self->header_line && special == span_end(cell) &&
            !parser->options->quote && !csv_cell_is_guarded(cell.bytes, cell.length))
            notes_add(
                parser->notes, parser->source->name, cells->line,
                "the quotes around a cell are taken off; if they are part of it, add --no-quotes");
    }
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
        if (self->dialect.delimiter == '\t')
            note_quotes(parser, cells);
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
    .extensions = " .csv .psv ",
    .recognizes = dialect_is_table,
    .shows_quoting = shows_quoting,
    .open = open_csv,
    .next = next,
    .close = close_csv,
};

const format_t format_tsv = {
    .name = "tsv",
    .extensions = " .tsv .tab ",
    .shows_quoting = shows_quoting,
    .open = open_csv,
    .next = next,
    .close = close_csv,
};
