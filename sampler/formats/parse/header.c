#include "sampler/formats/parse/header.h"

#include "sampler/formats/csv_row.h"
#include "sampler/formats/limits.h"
#include "sampler/formats/parse/names.h"

static span_t unguard(span_t cell)
{
    bool guarded = csv_cell_is_guarded(cell.bytes, cell.length);
    return span_between(cell.bytes + guarded, span_end(cell));
}

sample_t *sample_new(void)
{
    return g_new0(sample_t, 1);
}

void sample_destroy(sample_t **self_p)
{
    for (size_t i = 0; *self_p && i < (*self_p)->n; i++)
        strings_destroy(&(*self_p)->rows[i]);
    g_clear_pointer(self_p, g_free);
}

bool sample_add(sample_t *self, const record_t *cells)
{
    size_t width = cells->n;
    while (width && span_is_blank(unguard(cells->fields[width - 1].value)))
        width--;
    if (!width)
        return true;
    self->lines[self->n] = cells->line;
    self->widths[self->n] = cells->n;
    strings_t *row = self->rows[self->n++] = strings_new();
    for (size_t i = 0; i < width; i++) {
        span_t cell = span_trim(unguard(cells->fields[i].value));
        strings_add_bytes(row, cell.bytes, cell.length);
    }
    return self->n < HEADER_SAMPLE_ROWS;
}

static size_t count_filled(const strings_t *row)
{
    size_t filled = 0;
    for (size_t i = 0; i < row->n; i++)
        filled += strings_length(row, i) > 0;
    return filled;
}

static size_t count_known(const strings_t *row, const read_options_t *options)
{
    size_t known = 0;
    for (size_t i = 0; i < row->n; i++) {
        if (strings_length(row, i) > 100 || !strings_length(row, i))
            continue;
        g_autofree char *key = name_key(span_of(strings_get(row, i)));
        known += name_rank(key, ROLE_TEXT) || name_rank(key, ROLE_LABEL) ||
                 name_rank(key, ROLE_ID) || name_is_listed(key, options->text) ||
                 name_is_listed(key, options->label) || name_is_listed(key, options->id) ||
                 name_is_listed(key, options->votes);
    }
    return known;
}

static size_t sample_width(const sample_t *sample, size_t first)
{
    size_t width = 0;
    for (size_t i = first; i < sample->n; i++)
        width = MAX(width, sample->rows[i]->n);
    return width;
}

/* A title is narrower than the table below it. */
static size_t first_wide_row(const sample_t *sample)
{
    size_t widest = 0, row = 0;
    for (size_t i = 0; i < sample->n; i++)
        widest = MAX(widest, count_filled(sample->rows[i]));
    while (2 * count_filled(sample->rows[row]) <= widest)
        row++;
    return row;
}

/* A cell of data can be a usual name by chance, so a lower row needs a clear lead. */
static bool is_better(const sample_t *sample, header_t best, size_t row, size_t known)
{
    size_t filled = count_filled(sample->rows[row]);
    size_t best_filled = count_filled(sample->rows[best.row]);
    if (best.known)
        return filled > best_filled && known >= MAX(best.known, best_filled > 1 ? 2 : 1) &&
               (known > best.known || row == best.row + 1);
    return known >= 2 || (known && (row <= best.row || filled > best_filled ||
                                    (sample->rows[row]->n == 1 && row <= 3)));
}

header_t header_find(const sample_t *sample, const read_options_t *options)
{
    if (options->no_header || !sample->n)
        return (header_t){.width = sample_width(sample, 0)};
    header_t best = {.row = first_wide_row(sample)};
    for (size_t row = 0; row < sample->n; row++) {
        size_t known = count_known(sample->rows[row], options);
        if (is_better(sample, best, row, known))
            best = (header_t){.row = row, .known = known};
    }
    best.width = sample->rows[best.row]->n;
    return best;
}

/* What pandas and R write before the first column, unless told not to. */
static bool is_row_index(const sample_t *sample, size_t header, size_t column)
{
    const char *name = strings_get(sample->rows[header], column);
    if (!(column == 0 && !*name) && !g_str_has_prefix(name, "Unnamed: 0"))
        return false;
    for (size_t i = header + 1; i < sample->n; i++) {
        const char *cell = column < sample->rows[i]->n ? strings_get(sample->rows[i], column) : "";
        if (cell[strspn(cell, "0123456789")])
            return false;
    }
    return true;
}

/* R's write.table numbers the rows, and leaves that column out of the header. */
static bool lacks_index_name(const sample_t *sample, size_t header)
{
    for (size_t i = header + 1; i < sample->n; i++) {
        const char *first = strings_get(sample->rows[i], 0);
        if (sample->widths[i] != sample->widths[header] + 1 || !*first ||
            first[strspn(first, "0123456789")])
            return false;
    }
    g_autofree char *key = name_key(span_of(strings_get(sample->rows[header], 0)));
    bool numbers_next = true; /* else an id column's numbers may be what we see */
    for (size_t i = header + 1; i < sample->n; i++)
        numbers_next &= sample->rows[i]->n > 1 && !strchr(strings_get(sample->rows[i], 1), ' ');
    return sample->n > header + 2 && *key && (name_rank(key, ROLE_TEXT) || numbers_next) &&
           sample->rows[header + 1]->n > sample->rows[header]->n;
}

/* doccano's CSV has these columns, and joins an item's classes with '#'. */
static bool is_doccanos(const strings_t *row)
{
    size_t found = 0;
    for (size_t i = 0; i < row->n; i++)
        found += span_is_among(span_of(strings_get(row, i)), "id text label Comments");
    return found == 4 && g_str_equal(strings_get(row, row->n - 1), "Comments");
}

size_t header_adopt(parser_t *parser, const sample_t *sample)
{
    header_t header = header_find(sample, parser->options);
    bool named = !parser->options->no_header && sample->n;
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    parser->header = strings_new();
    bool shifted = named && parser->input && lacks_index_name(sample, header.row);
    if (shifted) {
        strings_add(parser->header, "");
        notes_add(parser->notes, parser->source->name, sample->lines[header.row],
                  "the header has one name less than the rows have cells, so the first cell is "
                  "taken as a row number");
    }
    for (size_t i = 0; i < header.width; i++) {
        const char *cell = named ? strings_get(sample->rows[header.row], i) : "";
        size_t use = GPOINTER_TO_SIZE(g_hash_table_lookup(uses, cell)) + 1;
        g_hash_table_insert(uses, (char *)cell, GSIZE_TO_POINTER(use));
        g_autofree char *name = named && is_row_index(sample, header.row, i) ? g_strdup("")
                                : !*cell  ? g_strdup_printf("%zu", i + 1)
                                : use > 1 ? g_strdup_printf("%s (%zu)", cell, use)
                                          : g_strdup(cell);
        strings_add(parser->header, name);
    }
    /* A sheet has no delimiter that could have split a text. */
    parser->max_cells = !parser->input ? FORMAT_MAX_COLUMNS
                        : named        ? sample->widths[header.row] + shifted
                                       : header.width;
    parser->header_cells = named ? strings_copy(sample->rows[header.row]) : NULL;
    parser->label_separator = named && is_doccanos(parser->header_cells) ? "#" : NULL;
    if (named && header.row)
        notes_add(parser->notes, parser->source->name, sample->lines[header.row],
                  "taken as the header; the rows above it are left out");
    return named ? sample->lines[header.row] : 0;
}

/* As where files were joined with cat. The first cell may then have a byte-order mark. */
static bool repeats_header(const parser_t *parser, const record_t *cells)
{
    const strings_t *names = parser->header_cells;
    if (!names || names->n < 2 || cells->n < names->n)
        return false;
    for (size_t i = names->n; i-- > 0;) {
        span_t cell = cells->fields[i].value,
               name = {strings_get(names, i), strings_length(names, i)};
        if (cell.length < name.length || cell.length > name.length + 8)
            return false;
        if (i == 0 && span_starts_with(cell, "\ufeff\"") && cell.length > 4)
            cell = span_between(cell.bytes + 4, span_end(cell) - 1);
        if (!span_equal(span_trim(cell), name))
            return false;
    }
    return true;
}

/* Numbers the unnamed columns up to the row's last value. */
static int widen(parser_t *parser, const record_t *cells, err_t *err)
{
    size_t width = cells->n;
    while (width > parser->header->n && span_is_blank(unguard(cells->fields[width - 1].value)))
        width--;
    if (width > MAX(parser->max_cells, parser->header->n)) {
        err_set(err, ERR_INPUT,
                "column %zu has a value, but the %s has only %zu columns; put quotes around a text "
                "that holds the delimiter, or see --delimiter and --quote",
                width, parser->header_cells ? "header" : "table", parser->max_cells);
        return input_locate(parser->source->name, cells->line, err);
    }
    if (width > parser->header->n && parser->header_cells)
        notes_add(parser->notes, parser->source->name, cells->line,
                  "column %zu has a value and no name, so it is called \"%zu\"", width, width);
    while (parser->header->n < width) {
        g_autofree char *number = g_strdup_printf("%zu", parser->header->n + 1);
        strings_add(parser->header, number);
    }
    return 0;
}

int header_name_cells(parser_t *parser, record_t *cells, err_t *err)
{
    if (repeats_header(parser, cells)) {
        if (!parser->n_repeated_headers++)
            notes_add(parser->notes, parser->source->name, cells->line,
                      "the header comes again; such rows are left out");
        return 0;
    }
    const strings_t *header = parser->header;
    if (cells->n > header->n && widen(parser, cells, err) < 0)
        return -1;
    size_t kept = 0;
    bool empty = true;
    for (size_t i = 0; i < MIN(cells->n, header->n); i++) {
        field_t cell = cells->fields[i];
        cell.value = unguard(cell.value);
        if (!cell.value.length || !strings_length(header, i))
            continue;
        empty &= span_is_blank(cell.value);
        cell.name = (span_t){strings_get(header, i), strings_length(header, i)};
        cells->fields[kept++] = cell;
    }
    cells->n = kept;
    return !empty;
}
