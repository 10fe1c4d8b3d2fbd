#include "sampler/formats/read/reader.h"

#include "sampler/formats/read/ids.h"
#include "sampler/formats/read/label_cells.h"
#include "sampler/formats/read/row.h"

enum {
    MAX_SKIP_NOTES = 20
};

struct reader {
    read_options_t options;
    records_t *records;
    columns_t *columns;
    label_cells_t *labels;
    row_t *row;
    seen_t *occurrences; /* of texts without an id */
    seen_t *texts_by_id; /* only where --id named a column, which is not checked ahead */
    size_t n_rows, n_labeled, n_skipped;
    bool ended, noted_blank_id;
    err_t failure;
};

static const char *file_name(const reader_t *self)
{
    return self->records->source->name;
}

static strings_t *notes_of(const reader_t *self)
{
    return self->records->parser->notes;
}

/* "1,234" may be a thousand or a fraction; "0,5" among the first rows settles it. */
static int find_decimal_comma(reader_t *self, bool *found, err_t *err)
{
    if (!self->columns->label || !self->records->parser->header ||
        !self->columns->label->n_worded || self->records->parser->format->zipped)
        return 0;
    int more = records_restart(self->records, err) < 0 ? -1 : 1;
    while (more > 0 && !*found && self->records->n_read < RECORDS_SAMPLE &&
           (more = records_next(self->records, err)) > 0) {
        if (row_fill(self->row, self->columns, err) < 0)
            return -1;
        *found = self->row->label && label_cell_has_decimal_comma(self->row->label);
    }
    return MIN(more, 0);
}

static void note_label_choice(const reader_t *self)
{
    const column_t *label = self->columns->label;
    if (label && !self->options.label && !label->answer &&
        name_rank(label->key, ROLE_LABEL) < NAME_EXACT)
        notes_add(notes_of(self), file_name(self), 0,
                  "the labels are taken from \"%s\"; --label names another column, or '' for none",
                  label->name.bytes);
}

reader_t *reader_open(const char *path, const read_options_t *options, err_t *err)
{
    OWNED(reader) *self = g_new0(reader_t, 1);
    self->options = options ? *options : (read_options_t){0};
    self->row = row_new();
    self->occurrences = seen_new();
    self->records = records_open(path, &self->options, err);
    self->columns = self->records ? columns_survey(self->records, &self->options, err) : NULL;
    OWNED(strings) *id_notes = strings_new();
    bool decimal_comma = false;
    if (!self->columns || ids_choose_column(self->columns, self->records, id_notes, err) < 0 ||
        find_decimal_comma(self, &decimal_comma, err) < 0 ||
        records_restart(self->records, err) < 0)
        return NULL;
    for (size_t i = 0; i < id_notes->n; i++)
        strings_add(notes_of(self), strings_get(id_notes, i));
    note_label_choice(self);
    self->labels = label_cells_new(self->records->parser, decimal_comma);
    if (self->options.id && self->options.mode != READ_LABELS)
        self->texts_by_id = seen_new();
    return g_steal_pointer(&self);
}

void reader_destroy(reader_t **self_p)
{
    reader_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    seen_destroy(&self->texts_by_id);
    seen_destroy(&self->occurrences);
    row_destroy(&self->row);
    label_cells_destroy(&self->labels);
    columns_destroy(&self->columns);
    records_destroy(&self->records);
    g_free(self);
}

static const char *reason_to_skip(reader_t *self, const char *label)
{
    const row_t *row = self->row;
    if (self->options.mode == READ_LABELS)
        return !*label                                              ? "it has no label"
               : span_is_blank(row->id) && span_is_blank(row->text) ? "it has no id"
                                                                    : NULL;
    if (span_is_blank(row->text))
        return "it has no text";
    if (self->texts_by_id && !span_is_blank(row->id) &&
        !ids_agree(self->texts_by_id, row->id, row->text))
        return "its id came before with another text";
    return NULL;
}

static void add_span(strings_t *column, span_t value)
{
    strings_add_bytes(column, value.bytes, value.length);
}

/* Ids that are made wait for the next given one or the chunk's end, since a batch is faster. */
static void add_id(reader_t *self, items_t *chunk, size_t line)
{
    if (!span_is_blank(self->row->id)) {
        if (chunk->ids->n < chunk->n)
            ids_make(self->occurrences, chunk->texts, chunk->ids);
        add_span(chunk->ids, self->row->id);
    } else if (self->columns->id && !self->noted_blank_id) {
        notes_add(notes_of(self), file_name(self), line,
                  "the first row with a blank id; such rows get ids made from their texts");
        self->noted_blank_id = true;
    }
}

static int add_row(reader_t *self, items_t *chunk, err_t *err)
{
    row_t *row = self->row;
    size_t line = self->records->record->line;
    if (row_fill(row, self->columns, err) < 0)
        return -1;
    const char *label = row->label ? label_cells_read(self->labels, row->label, line, err) : "";
    if (!label)
        return -1;
    const char *reason = reason_to_skip(self, label);
    if (reason) {
        if (self->n_skipped++ < MAX_SKIP_NOTES)
            notes_add(notes_of(self), file_name(self), line, "skipped, because %s", reason);
        return 0;
    }
    add_id(self, chunk, line);
    add_span(chunk->texts, row->text);
    strings_add(chunk->labels, label);
    add_span(chunk->metadata, span_of_buffer(row->metadata));
    add_span(chunk->annotators, row->annotator);
    items_end_row(chunk, line, row->inherited && *label);
    self->n_rows++;
    self->n_labeled += *label != '\0';
    return 0;
}

static bool is_full(const items_t *chunk)
{
    size_t n = chunk->n, bytes = chunk->ids->starts[chunk->ids->n] + chunk->texts->starts[n] +
                                 chunk->labels->starts[n] + chunk->metadata->starts[n];
    return n >= ITEMS_CHUNK_ROWS || bytes >= ITEMS_CHUNK_BYTES;
}

static void note_end(const reader_t *self)
{
    if (self->n_skipped > MAX_SKIP_NOTES)
        notes_add(notes_of(self), file_name(self), 0, "skipped %zu more rows",
                  self->n_skipped - MAX_SKIP_NOTES);
    if (!self->n_rows && !self->n_skipped)
        notes_add(notes_of(self), file_name(self), 0, "it has no rows");
}

/* Reads to the end, or with `one_chunk` until `items` is full. */
static int read_into(reader_t *self, items_t *items, bool one_chunk, err_t *err)
{
    items->sparse_pairs = self->records->parser->format->sparse_pairs;
    while (!self->ended && !self->failure.code && !(one_chunk && is_full(items))) {
        int found = records_next(self->records, &self->failure);
        if (found > 0)
            add_row(self, items, &self->failure);
        self->ended = found == 0;
        if (self->ended)
            note_end(self);
    }
    ids_make(self->occurrences, items->texts, items->ids);
    if (!self->failure.code)
        return 0;
    *err = self->failure;
    return -1;
}

int reader_next(reader_t *self, items_t **chunk, err_t *err)
{
    OWNED(items) *items = items_new();
    int rc = read_into(self, items, true, err);
    *chunk = rc == 0 && items->n ? g_steal_pointer(&items) : NULL;
    return rc;
}

size_t reader_skipped(const reader_t *self)
{
    return self->n_skipped;
}

void reader_position(const reader_t *self, size_t *done, size_t *total)
{
    const source_t *source = self->records->source;
    *total = source->pipe < 0 ? source->size : 0;
    *done = self->ended ? source->size : self->records->parser->input ? source_position(source) : 0;
}

const strings_t *reader_notes(const reader_t *self)
{
    return notes_of(self);
}

static json_t *name_of(const column_t *column)
{
    return column ? json_string(column->name.bytes) : json_null();
}

json_t *reader_describe(const reader_t *self)
{
    const columns_t *columns = self->columns;
    const parser_t *parser = self->records->parser;
    g_autoptr(GString) text = g_string_new("");
    for (size_t i = 0; i < columns->n_texts; i++)
        g_string_append_printf(text, "%s%s", i ? "," : "", columns->texts[i]->name.bytes);
    json_t *metadata = json_array();
    for (size_t i = 0; i < columns->all->len; i++) {
        const column_t *column = columns->all->pdata[i];
        if (column->role == ROLE_METADATA && column != columns->id)
            json_array_append_new(metadata, name_of(column));
    }
    g_autofree char *file = g_utf8_make_valid(file_name(self), -1);
    g_autofree char *encoding =
        g_utf8_make_valid(parser->input ? parser->input->encoding : "UTF-8", -1);
    return json_pack(
        "{s:s, s:s, s:s*, s:s, s:s?, s:o, s:o, s:o, s:I, s:I, s:I}", "file", file, "format",
        self->records->tool ? self->records->tool->name : parser->format->name, "layout",
        parser->layout, "encoding", encoding, "text_column", text->len ? text->str : NULL,
        "label_column", name_of(columns->label), "id_column", name_of(columns->id),
        "metadata_columns", metadata, "rows", (json_int_t)self->n_rows, "labeled",
        (json_int_t)self->n_labeled, "skipped", (json_int_t)self->n_skipped);
}

items_t *items_read(const char *path, const read_options_t *options, strings_t *notes, err_t *err)
{
    OWNED(reader) *reader = reader_open(path, options, err);
    OWNED(items) *items = items_new();
    if (!reader || read_into(reader, items, false, err) < 0)
        return NULL;
    for (size_t i = 0; notes && i < notes_of(reader)->n; i++)
        strings_add(notes, strings_get(notes_of(reader), i));
    return g_steal_pointer(&items);
}
