#include "sampler/formats/read/row.h"

#include "sampler/formats/json_text.h"
#include "sampler/formats/limits.h"

row_t *row_new(void)
{
    row_t *self = g_new0(row_t, 1);
    self->labels = g_ptr_array_new();
    self->joined = g_string_new("");
    self->metadata = g_string_new("");
    return self;
}

void row_destroy(row_t **self_p)
{
    row_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_ptr_array_unref(self->labels);
    g_string_free(self->joined, true);
    g_string_free(self->metadata, true);
    g_free(self);
}

static void add_metadata(row_t *self, const columns_t *columns, const column_t *column,
                         const field_t *field)
{
    if (strcmp(column->name.bytes, ITEM_INHERITED_KEY) == 0) {
        self->inherited = field->value.length && g_ascii_tolower(*field->value.bytes) == 't';
        return;
    }
    if (strcmp(column->name.bytes, ITEM_SOURCE_KEY) == 0)
        self->by_model = span_is_among(span_trim(field->value), "model");
    if ((column == columns->annotator || strcmp(column->key, ITEM_ANNOTATOR_KEY) == 0) &&
        field->kind != FIELD_NESTED) {
        self->annotator = span_trim(field->value);
        if (columns->records->tool)
            return;
    }
    g_string_append_c(self->metadata, self->metadata->len ? ',' : '{');
    json_text_append_string(self->metadata, column->name);
    g_string_append_c(self->metadata, ':');
    field_append_json(self->metadata, field);
}

static span_t join(row_t *self, const span_t *parts, size_t n)
{
    if (n == 1)
        return parts[0];
    g_string_truncate(self->joined, 0);
    for (size_t i = 0; i < n; i++) {
        if (span_is_blank(parts[i]))
            continue;
        g_string_append(self->joined, self->joined->len ? " " : "");
        span_append(self->joined, parts[i]);
    }
    return span_of_buffer(self->joined);
}

static int check_sizes(const row_t *self, err_t *err)
{
    if (self->text.length > FORMAT_MAX_TEXT || self->metadata->len > FORMAT_MAX_TEXT)
        return err_set(err, ERR_LIMIT, "the %s is longer than the limit of %d MiB",
                       self->text.length > FORMAT_MAX_TEXT ? "text" : "metadata",
                       FORMAT_MAX_TEXT >> 20);
    if (self->id.length > FORMAT_MAX_NAME || self->annotator.length > FORMAT_MAX_NAME)
        return err_set(err, ERR_LIMIT, "the %s is longer than the limit of %d bytes",
                       self->id.length > FORMAT_MAX_NAME ? "id" : "annotator's name",
                       FORMAT_MAX_NAME);
    return 0;
}

/* JSON lets a key repeat, and its readers disagree on which value counts. */
static bool is_filled(const row_t *self, const columns_t *columns, const column_t *column)
{
    if (columns->records->tool)
        return false; /* an answer may share a column's name */
    return (column == columns->id && self->id.length) ||
           (column->role == ROLE_TEXT && self->parts[column->part].length) ||
           (column->role == ROLE_LABEL && self->label && !self->labels->len);
}

static void set_label(row_t *self, const column_t *column, const field_t *field)
{
    self->label = field;
    if (self->labels->len)
        self->labels->pdata[column->part] = (field_t *)field;
}

int row_fill(row_t *self, columns_t *columns, err_t *err)
{
    const record_t *record = columns->records->record;
    const char *file = columns->records->source->name;
    span_t *parts = self->parts;
    for (size_t i = 0; i < columns->n_texts; i++)
        parts[i] = span_of("");
    self->id = self->annotator = span_of("");
    self->label = NULL;
    if (columns->label_layout != LABELS_IN_ONE) {
        g_ptr_array_set_size(self->labels, 0);
        g_ptr_array_set_size(self->labels, (int)columns->labels->len);
    }
    self->inherited = self->by_model = false;
    if (self->metadata->len)
        g_string_truncate(self->metadata, 0);
    for (size_t i = 0; i < record->n; i++) {
        const field_t *field = &record->fields[i];
        const column_t *column = columns_find(columns, i, err);
        if (!column)
            return -1;
        if (column->role == ROLE_TEXT && field->kind == FIELD_NESTED) {
            err_set(err, ERR_INPUT, "\"%s\" holds a list or an object, and not a text",
                    column->name.bytes);
            return input_locate(file, record->line, err);
        }
        if (is_filled(self, columns, column)) {
            err_set(err, ERR_INPUT, "this row has \"%s\" twice", column->name.bytes);
            return input_locate(file, record->line, err);
        }
        if (column == columns->id && field->kind != FIELD_NESTED)
            self->id = field->value;
        if (column->role == ROLE_TEXT)
            parts[column->part] = field->value;
        else if (column->role == ROLE_LABEL && field->answer == column->answer)
            set_label(self, column, field);
        else if (column->role == ROLE_METADATA && column != columns->id)
            add_metadata(self, columns, column, field);
    }
    if (self->metadata->len)
        g_string_append_c(self->metadata, '}');
    self->text = join(self, parts, columns->n_texts);
    return check_sizes(self, err) < 0 ? input_locate(file, record->line, err) : 0;
}
