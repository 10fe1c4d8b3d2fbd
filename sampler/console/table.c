#include "sampler/console/table.h"

#include "sampler/console/terminal.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    ALIGNED_ROWS = 1000, /* held back at once, so that memory stays flat */
    MAX_PADDING = 40,
    MIN_LAST_COLUMN = 20,
    GAP = 2
};

struct table {
    bool json;
    GStrv columns;
    size_t n_columns;
    size_t *widths;
    GPtrArray *cells; /* the header, then the rows held back */
    bool has_rows;
};

static char *dump(const json_t *value)
{
    size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);
    size_t size = json_dumpb(value, NULL, 0, flags);
    char *text = g_malloc0(size + 1);
    json_dumpb(value, text, size, flags);
    return text;
}

static void print_json_line(const json_t *row)
{
    /* jansson leaves DEL and the C1 controls raw, and terminals obey them. */
    g_autofree char *line = dump(row);
    g_autofree char *shown = isatty(STDOUT_FILENO) ? terminal_escape(line) : NULL;
    terminal_end_progress();
    puts(shown ? shown : line);
}

static char *format_cell(const json_t *value)
{
    if (!value || json_is_null(value))
        return g_strdup("");
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "yes" : "no");
    if (json_is_real(value))
        return g_strdup_printf("%.4f", json_real_value(value));
    if (json_is_string(value))
        return terminal_escape(json_string_value(value));
    if (!json_is_array(value)) {
        g_autofree char *text = dump(value);
        return terminal_escape(text);
    }
    g_auto(GStrv) parts = g_new0(char *, json_array_size(value) + 1);
    for (size_t i = 0; i < json_array_size(value); i++)
        parts[i] = format_cell(json_array_get(value, i));
    return g_strjoinv(", ", parts);
}

static size_t char_width(const char *at)
{
    gunichar c = g_utf8_get_char(at);
    return g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
}

static size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += char_width(text);
    return width;
}

/* On a terminal the last column is cut to the window. In a pipe it stays whole. */
static void print_last_cell(const char *cell, size_t used)
{
    struct winsize window = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || used + MIN_LAST_COLUMN > window.ws_col ||
        used + text_width(cell) <= window.ws_col) {
        puts(cell);
        return;
    }
    const char *end = cell;
    for (; (used += char_width(end)) < window.ws_col; end = g_utf8_next_char(end))
        ;
    printf("%.*s…\n", (int)(end - cell), cell);
}

static void add_cell(table_t *self, size_t column, char *cell)
{
    self->widths[column] = MAX(self->widths[column], MIN(text_width(cell), MAX_PADDING));
    g_ptr_array_add(self->cells, cell);
}

static void flush_rows(table_t *self)
{
    terminal_end_progress();
    for (size_t first = 0; first < self->cells->len; first += self->n_columns) {
        char **row = (char **)self->cells->pdata + first;
        size_t used = 0;
        for (size_t column = 0; column + 1 < self->n_columns; column++) {
            size_t width = text_width(row[column]), padded = MAX(width, self->widths[column]) + GAP;
            printf("%s%*s", row[column], (int)(padded - width), "");
            used += padded;
        }
        print_last_cell(row[self->n_columns - 1], used);
    }
    g_ptr_array_set_size(self->cells, 0);
}

table_t *table_new(bool json, const char *columns)
{
    table_t *self = g_new0(table_t, 1);
    self->json = json;
    self->columns = g_strsplit(columns, " ", -1);
    self->n_columns = g_strv_length(self->columns);
    self->widths = g_new0(size_t, self->n_columns);
    self->cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t column = 0; column < self->n_columns; column++)
        add_cell(self, column, terminal_escape(self->columns[column]));
    return self;
}

void table_add(table_t *self, json_t *row)
{
    g_assert(row);
    if (self->json) {
        print_json_line(row);
    } else {
        for (size_t column = 0; column < self->n_columns; column++)
            add_cell(self, column, format_cell(json_object_get(row, self->columns[column])));
        self->has_rows = true;
        if (self->cells->len > ALIGNED_ROWS * self->n_columns)
            flush_rows(self);
    }
    json_decref(row);
}

void table_destroy(table_t **self_p)
{
    table_t *self = *self_p;
    if (!self)
        return;
    if (self->has_rows)
        flush_rows(self);
    g_strfreev(self->columns);
    g_free(self->widths);
    g_ptr_array_unref(self->cells);
    g_clear_pointer(self_p, g_free);
}

void table_print(bool json, const char *columns, const json_t *rows)
{
    OWNED(table) *table = table_new(json, columns);
    for (size_t i = 0; i < json_array_size(rows); i++)
        table_add(table, json_incref(json_array_get(rows, i)));
}

void table_print_record(bool json, const json_t *record)
{
    if (json) {
        print_json_line(record);
        return;
    }
    OWNED(table) *table = table_new(false, "key value");
    g_ptr_array_set_size(table->cells, 0);
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)record, key, value)
        table_add(table, json_pack("{ss sO}", "key", key, "value", value));
}
