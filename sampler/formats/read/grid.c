#include "sampler/formats/read/grid.h"

#include "sampler/formats/limits.h"
#include "sampler/formats/parse/names.h"
#include "sampler/formats/read/fit.h"

enum {
    MAX_CELLS = 1 << 27
};

/* Its number, counting from 1. */
static size_t column_number(grid_t *self, GHashTable *numbers, span_t name)
{
    g_autofree char *trimmed = span_copy(span_trim(name));
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, trimmed));
    if (number)
        return number;
    strings_add(self->names, trimmed);
    number = self->names->n;
    self->columns = g_renew(strings_t *, self->columns, number);
    self->columns[number - 1] = strings_new();
    g_hash_table_insert(numbers, g_steal_pointer(&trimmed), GSIZE_TO_POINTER(number));
    return number;
}

static void pad(strings_t *column, size_t n)
{
    while (column->n < n)
        strings_add(column, "");
}

static int add_row(grid_t *self, GHashTable *numbers, const record_t *record, err_t *err)
{
    for (const field_t *field = record->fields; field < record->fields + record->n; field++) {
        size_t number = column_number(self, numbers, field->name);
        if (self->names->n > FORMAT_MAX_COLUMNS || self->names->n * self->n_rows > MAX_CELLS)
            return err_set(err, ERR_LIMIT, "past the limit of %d columns or %d cells",
                           FORMAT_MAX_COLUMNS, MAX_CELLS);
        strings_t *column = self->columns[number - 1];
        pad(column, self->n_rows);
        if (column->n == self->n_rows)
            strings_add_bytes(column, field->value.bytes, field->value.length);
    }
    self->n_rows++;
    return 0;
}

grid_t *grid_read(const char *path, const read_options_t *options, err_t *err)
{
    read_options_t own = options ? *options : (read_options_t){0};
    own.mode = READ_LABELED; /* anything that could be a table is one */
    OWNED(records) *records = records_open(path, &own, err);
    if (!records)
        return NULL;
    OWNED(grid) *self = g_new0(grid_t, 1);
    self->names = strings_new();
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(size_t));
    const strings_t *header = records->parser->header;
    for (size_t i = 0; header && i < header->n; i++)
        if (strings_length(header, i))
            column_number(self, numbers, span_of(strings_get(header, i)));
    int found;
    while ((found = records_next(records, err)) > 0) {
        g_array_append_val(lines, records->record->line);
        if (add_row(self, numbers, records->record, err) < 0) {
            input_locate(records->source->name, records->record->line, err);
            return NULL;
        }
    }
    if (found < 0)
        return NULL;
    for (size_t i = 0; self->columns && i < self->names->n; i++)
        pad(self->columns[i], self->n_rows);
    self->lines = g_array_steal(lines, NULL);
    return g_steal_pointer(&self);
}

void grid_destroy(grid_t **self_p)
{
    grid_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    for (size_t i = 0; i < self->names->n; i++)
        strings_destroy(&self->columns[i]);
    strings_destroy(&self->names);
    g_free(self->columns);
    g_free(self->lines);
    g_free(self);
}

const strings_t *grid_column(const grid_t *self, const char *name)
{
    if (!g_utf8_validate(name, -1, NULL))
        return NULL;
    g_autofree char *wanted = name_key(span_of(name));
    for (size_t i = 0; i < self->names->n; i++) {
        g_autofree char *key = name_key(span_of(strings_get(self->names, i)));
        if (strcmp(key, wanted) == 0)
            return self->columns[i];
    }
    return NULL;
}

char *grid_names(const grid_t *self)
{
    GString *list = g_string_new("");
    for (size_t i = 0; i < self->names->n; i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", strings_get(self->names, i));
    return g_string_free(list, false);
}
