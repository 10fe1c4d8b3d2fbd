/* CSV, TSV and xlsx. The header needs every item's keys, so the rows wait in a temporary file. */
#include "sampler/formats/csv_row.h"
#include "sampler/formats/file_system.h"
#include "sampler/formats/label.h"
#include "sampler/formats/limits.h"
#include "sampler/formats/read/label_cells.h"
#include "sampler/formats/write/json.h"
#include "sampler/formats/write/sheet.h"

/* What cartal adds to an export. Nobody misses their types. */
#define OWN_COLUMNS ITEM_INHERITED_KEY " confidence error out_of_scope"

typedef enum {
    CELL_TEXT = 't',  /* even if it looks like a number */
    CELL_VALUE = 'v', /* text that may be a number */
    CELL_NUMBER = 'n',
} cell_kind_t;

enum {
    COLUMN_ID,
    COLUMN_TEXT,
    COLUMN_LABEL,
    N_OWN_COLUMNS,
    MAX_EXACT_DIGITS = 15, /* of a spreadsheet's numbers */
};

typedef struct {
    GPtrArray *names;    /* of the columns after id, text and label */
    GHashTable *numbers; /* by name, from 1 */
    GPtrArray *fields;   /* the current item's, by column */
    GString *cell;
    FILE *waiting; /* each row: the size of the rest, and for each cell its kind, text and a NUL */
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
    if (self->names->len + N_OWN_COLUMNS <= FORMAT_MAX_COLUMNS)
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

static void append_cell(GString *row, cell_kind_t kind, span_t text)
{
    span_append(g_string_append_c(row, (char)kind), text);
    g_string_append_c(row, '\0');
}

static cell_kind_t kind_of(span_t value, bool number)
{
    return number && value.length <= MAX_EXACT_DIGITS && span_is_number(value) ? CELL_NUMBER
                                                                               : CELL_VALUE;
}

static int add(writer_t *writer, const item_t *item, err_t *err)
{
    table_t *self = table_of(writer, err);
    if (!self || place_fields(self, writer->extras, err) < 0)
        return -1;
    span_t label = span_of(label_cell(writer, self, item->label));
    GString *row = writer->buffer;
    append_cell(row, CELL_TEXT, span_of(item->id));
    append_cell(row, CELL_TEXT, span_of(item->text));
    append_cell(row, kind_of(label, writer->options.scores), label);
    bool typed = false;
    for (size_t i = 0; i < self->fields->len; i++) {
        const field_t *field = self->fields->pdata[i];
        span_t value = field ? field->value : span_of("");
        append_cell(row, kind_of(value, field && field->kind == FIELD_LITERAL), value);
        typed |= field && (field->kind != FIELD_STRING || !value.length) &&
                 !span_is_among(field->name, OWN_COLUMNS);
    }
    writer->losses[LOSS_TYPES] += typed;
    fwrite(&row->len, sizeof row->len, 1, self->waiting);
    fwrite(row->str, 1, row->len, self->waiting);
    g_string_truncate(row, 0);
    return ferror(self->waiting) ? file_error(err, "write to", g_get_tmp_dir()) : 0;
}

/* Takes one row's cells, as `waiting` has them. */
typedef int row_fn(writer_t *writer, void *context, span_t cells, err_t *err);

static int each_row(writer_t *writer, row_fn *take, void *context, err_t *err)
{
    table_t *self = table_of(writer, err);
    if (!self)
        return -1;
    if (fseek(self->waiting, 0, SEEK_SET) != 0)
        return file_error(err, "write to", g_get_tmp_dir());
    g_autoptr(GString) row = g_string_new("");
    append_cell(row, CELL_TEXT, span_of("id"));
    append_cell(row, CELL_TEXT, span_of("text"));
    append_cell(row, CELL_TEXT, span_of("label"));
    for (size_t i = 0; i < self->names->len; i++)
        append_cell(row, CELL_TEXT, span_of(self->names->pdata[i]));
    gsize size;
    do
        if (take(writer, context, span_of_buffer(row), err) < 0)
            return -1;
    while (fread(&size, sizeof size, 1, self->waiting) == 1 &&
           fread(g_string_set_size(row, size)->str, size, 1, self->waiting) == 1);
    return ferror(self->waiting) ? file_error(err, "read from", g_get_tmp_dir()) : 0;
}

static int take_delimited(writer_t *writer, void *delimiter, span_t cells, err_t *err)
{
    const table_t *self = writer->state;
    const char *at = cells.bytes;
    for (size_t i = 0; i < N_OWN_COLUMNS + self->names->len; i++) {
        if (i)
            g_string_append_c(writer->buffer, *(char *)delimiter);
        if (at == span_end(cells))
            continue;
        csv_cell_append(writer->buffer, at + 1, *at != CELL_TEXT);
        at += strlen(at) + 1;
    }
    g_string_append_c(writer->buffer, '\n');
    return writer_drain(writer, err);
}

static int finish(writer_t *writer, err_t *err)
{
    return each_row(writer, take_delimited, &(char){writer->layout == &layout_tsv ? '\t' : ','},
                    err);
}

static int take_sheet_row(writer_t *writer G_GNUC_UNUSED, void *sheet, span_t cells, err_t *err)
{
    g_autoptr(GArray) row = g_array_new(false, false, sizeof(sheet_cell_t));
    for (const char *at = cells.bytes; at < span_end(cells); at += strlen(at) + 1)
        g_array_append_vals(row, &(sheet_cell_t){.text = at + 1, .number = *at == CELL_NUMBER}, 1);
    return sheet_add_row(sheet, (sheet_cell_t *)row->data, row->len, err);
}

static void offer_classes(writer_t *writer, sheet_t *sheet)
{
    const strings_t *classes = writer->options.classes;
    OWNED(strings) *cells = strings_new();
    for (size_t i = 0; classes && !writer->options.scores && i < classes->n; i++)
        strings_add(cells, label_cell(writer, writer->state, strings_get(classes, i)));
    if (cells->n && writer->options.several)
        strings_add(cells, "[]");
    const char *advice = "Several classes: [\"one\", \"two\"]. No class: []";
    sheet_offer(sheet, &(sheet_choices_t){.column = COLUMN_LABEL,
                                          .values = cells,
                                          .advice = writer->options.several ? advice : NULL});
}

static int finish_sheet(writer_t *writer, err_t *err)
{
    if (writer->terminal)
        return err_set(err, ERR_USAGE, "a workbook is not for a terminal; name a file with -o");
    OWNED(sheet) *sheet = sheet_new(err);
    if (!sheet)
        return -1;
    sheet_set_column(sheet, COLUMN_ID, false, false);
    sheet_set_column(sheet, COLUMN_TEXT, true, false);
    sheet_set_column(sheet, COLUMN_LABEL, false, writer->options.scores);
    if (each_row(writer, take_sheet_row, sheet, err) < 0)
        return -1;
    offer_classes(writer, sheet);
    return sheet_finish(sheet, writer->out, err);
}

const layout_t layout_xlsx = {
    .name = "xlsx",
    .extensions = " .xlsx ",
    .media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    .add = add,
    .finish = finish_sheet,
    .close = close_table,
};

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
