#include "sampler/formats/csv_row.h"

/* Apostrophes before such a start count too, so that taking one off is always right. */
static bool starts_a_formula(span_t cell)
{
    size_t i = 0;
    while (i < cell.length && cell.bytes[i] == '\'')
        i++;
    while (i < cell.length && cell.bytes[i] == ' ')
        i++;
    return i < cell.length && strchr("=+-@\t\r", cell.bytes[i]);
}

bool csv_cell_is_guarded(const char *cell, size_t length)
{
    return length && *cell == '\'' && starts_a_formula((span_t){cell, length});
}

/* Any of the three delimiters, since a spreadsheet may be set to split on another than ours. */
bool csv_cell_needs_quotes(span_t cell)
{
    static const bool special[256] = {
        [','] = true, [';'] = true, ['\t'] = true, ['"'] = true, ['\r'] = true, ['\n'] = true};
    for (size_t i = 0; i < cell.length; i++)
        if (special[(unsigned char)cell.bytes[i]])
            return true;
    return span_starts_with(cell, "'") || span_trim(cell).length != cell.length;
}

void csv_cell_append(GString *out, const char *value, bool may_be_number)
{
    span_t cell = span_of(value);
    bool guard =
        starts_a_formula(cell) && !(may_be_number && *value == '-' && span_is_number(cell));
    if (!guard && !csv_cell_needs_quotes(cell)) {
        span_append(out, cell);
        return;
    }
    g_string_append(out, guard ? "\"'" : "\"");
    for (const char *at = cell.bytes; *at; at++) {
        if (*at == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *at);
    }
    g_string_append_c(out, '"');
}

void csv_row_append(GString *out, const char *const *cells, size_t n, char delimiter)
{
    for (size_t i = 0; i < n; i++) {
        if (i)
            g_string_append_c(out, delimiter);
        csv_cell_append(out, cells[i], true);
    }
    g_string_append_c(out, '\n');
}
