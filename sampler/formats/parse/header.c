#include "sampler/formats/parse/header.h"

#include "sampler/formats/csv_row.h"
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
                 name_is_listed(key, options->label) || name_is_listed(key, options->id);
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

size_t header_adopt(parser_t *parser, const sample_t *sample)
{
    header_t header = header_find(sample, parser->options);
    bool named = !parser->options->no_header && sample->n;
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    parser->header = strings_new();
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
    if (named && header.row)
        notes_add(parser->notes, parser->source->name, sample->lines[header.row],
                  "taken as the header; the rows above it are left out");
    return named ? sample->lines[header.row] : 0;
}

int header_name_cells(const parser_t *parser, record_t *cells, err_t *err)
{
    const strings_t *header = parser->header;
    size_t kept = 0;
    bool empty = true;
    for (size_t i = 0; i < cells->n; i++) {
        field_t cell = cells->fields[i];
        cell.value = unguard(cell.value);
        bool blank = span_is_blank(cell.value);
        if (i >= header->n && !blank) {
            err_set(err, ERR_INPUT, "column %zu has a value, but the %s has only %zu columns; %s",
                    i + 1, parser->options->no_header ? "table" : "header", header->n,
                    parser->input ? "put quotes around a text that holds the delimiter"
                                  : "give the column a name");
            return input_locate(parser->source->name, cells->line, err);
        }
        if (i >= header->n || !cell.value.length || !strings_length(header, i))
            continue;
        empty &= blank;
        cell.name = (span_t){strings_get(header, i), strings_length(header, i)};
        cells->fields[kept++] = cell;
    }
    cells->n = kept;
    return !empty;
}
