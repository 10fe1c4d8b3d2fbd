/* CSV and TSV. The header needs every item's keys, so the rows wait in a temporary file. */
#include "sampler/formats/csv_row.h"
#include "sampler/formats/file_system.h"
#include "sampler/formats/label.h"
#include "sampler/formats/limits.h"
#include "sampler/formats/read/label_cells.h"
#include "sampler/formats/write/json.h"

typedef struct {
    char delimiter;
    GPtrArray *names;    /* of the columns after id, text and label */
    GHashTable *numbers; /* by name, from 1 */
    GPtrArray *fields;   /* the current item's, by column */
    GString *cell;
    FILE *waiting; /* for each row: how many of those columns it has, its cells, and a NUL */
} table_t;

static void close_table(void *state)
{
    table_t *self = state;
    g_hash_table_unref(self->numbers);
    g_ptr_array_unref(self->names);
    g_ptr_array_unref(self->fields);
    g_string_free(self->cell, true);
    if (self->waiting)
        fclose(self->waiting);
    g_free(self);
}

static table_t *table_of(writer_t *writer, err_t *err)
{
    table_t *self = writer->state;
    if (!self) {
        self = writer->state = g_new0(table_t, 1);
        self->delimiter = writer->layout == &layout_tsv ? '\t' : ',';
        self->names = g_ptr_array_new_with_free_func(g_free);
        self->numbers = g_hash_table_new(g_str_hash, g_str_equal);
        self->fields = g_ptr_array_new();
        self->cell = g_string_new("");
    }
    if (!self->waiting)
        self->waiting = file_temporary(err);
    return self->waiting ? self : NULL;
}

static const char *terminated(table_t *self, span_t text)
{
    span_append(g_string_truncate(self->cell, 0), text);
    return self->cell->str;
}

static int place_fields(table_t *self, const record_t *extras, err_t *err)
{
    g_ptr_array_set_size(self->fields, 0);
    for (field_t *field = extras->fields; field < extras->fields + extras->n; field++) {
        size_t number =
            GPOINTER_TO_SIZE(g_hash_table_lookup(self->numbers, terminated(self, field->name)));
        if (!number) {
            g_ptr_array_add(self->names, span_copy(field->name));
            number = self->names->len;
            g_hash_table_insert(self->numbers, self->names->pdata[number - 1],
                                GSIZE_TO_POINTER(number));
        }
        g_ptr_array_set_size(self->fields, (int)MAX(number, self->fields->len));
        self->fields->pdata[number - 1] = field;
    }
    if (self->names->len + 3 <= FORMAT_MAX_COLUMNS)
        return 0;
    return err_set(err, ERR_LIMIT, "the metadata has more keys than a table's %d columns",
                   FORMAT_MAX_COLUMNS);
}

/* A label that a plain cell would not give back, such as NA, is written as a list. */
static const char *label_cell(writer_t *writer, table_t *self, const char *label)
{
    if (label_cell_is_plain(label) || (writer->options.scores && label_score(label, NULL)))
        return label;
    append_classes(writer, "", label);
    terminated(self, span_of_buffer(writer->buffer));
    g_string_truncate(writer->buffer, 0);
    return self->cell->str;
}

static int add(writer_t *writer, const item_t *item, err_t *err)
{
    table_t *self = table_of(writer, err);
    if (!self || place_fields(self, writer->extras, err) < 0)
        return -1;
    const char *label = label_cell(writer, self, item->label);
    GString *row = writer->buffer;
    g_string_append_printf(row, "%u ", self->fields->len);
    csv_cell_append(row, item->id, false);
    csv_cell_append(g_string_append_c(row, self->delimiter), item->text, false);
    csv_cell_append(g_string_append_c(row, self->delimiter), label, true);
    bool typed = false;
    for (size_t i = 0; i < self->fields->len; i++) {
        const field_t *field = self->fields->pdata[i];
        g_string_append_c(row, self->delimiter);
        if (!field)
            continue;
        csv_cell_append(row, terminated(self, field->value), true);
        typed |= (field->kind != FIELD_STRING || !field->value.length) &&
                 !span_equal(field->name, span_of(ITEM_INHERITED_KEY));
    }
    writer->losses[LOSS_TYPES] += typed;
    fwrite(row->str, 1, row->len + 1, self->waiting);
    g_string_truncate(row, 0);
    return ferror(self->waiting) ? file_error(err, "write to", g_get_tmp_dir()) : 0;
}

static int finish(writer_t *writer, err_t *err)
{
    table_t *self = table_of(writer, err);
    if (!self)
        return -1;
    if (fseek(self->waiting, 0, SEEK_SET) != 0)
        return file_error(err, "write to", g_get_tmp_dir());
    GString *out = writer->buffer;
    g_string_printf(out, "id%ctext%clabel", self->delimiter, self->delimiter);
    for (size_t i = 0; i < self->names->len; i++)
        csv_cell_append(g_string_append_c(out, self->delimiter), self->names->pdata[i], false);
    g_string_append_c(out, '\n');
    char *row = NULL, *cells;
    size_t capacity = 0;
    int rc = 0;
    while (rc == 0 && getdelim(&row, &capacity, '\0', self->waiting) > 0) {
        size_t n = strtoul(row, &cells, 10);
        for (g_string_append(out, cells + 1); n < self->names->len; n++)
            g_string_append_c(out, self->delimiter);
        g_string_append_c(out, '\n');
        rc = writer_drain(writer, err);
    }
    free(row);
    return ferror(self->waiting) ? file_error(err, "read from", g_get_tmp_dir()) : rc;
}

const layout_t layout_csv = {
    .name = "csv",
    .extensions = " .csv ",
    .media_type = "text/csv; charset=utf-8",
    .add = add,
    .finish = finish,
    .close = close_table,
};

const layout_t layout_tsv = {
    .name = "tsv",
    .extensions = " .tsv .tab ",
    .media_type = "text/tab-separated-values; charset=utf-8",
    .add = add,
    .finish = finish,
    .close = close_table,
};
