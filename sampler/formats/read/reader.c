#include "sampler/formats/read/reader.h"

#include "sampler/formats/limits.h"
#include "sampler/formats/read/answers.h"
#include "sampler/formats/read/fit.h"
#include "sampler/formats/read/guess.h"
#include "sampler/formats/read/ids.h"
#include "sampler/formats/read/survey.h"

enum {
    MAX_SKIP_NOTES = 20
};

struct reader {
    const read_options_t *options; /* those that fit the file */
    records_t *records;
    columns_t *columns;
    answers_t *answers;
    row_t *row;
    seen_t *occurrences; /* of texts without an id */
    seen_t *texts_by_id; /* only where --id named a column, which is not checked ahead */
    size_t n_rows, n_labeled, n_skipped, n_by_model;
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

reader_t *reader_open(const char *path, const read_options_t *options, err_t *err)
{
    OWNED(reader) *self = g_new0(reader_t, 1);
    self->row = row_new();
    self->occurrences = seen_new();
    records_t *records = self->records =
        records_open(path, options ? options : &(read_options_t){0}, err);
    columns_t *columns = self->columns = records ? columns_survey(records, err) : NULL;
    if (!columns || ids_choose_column(columns, records, err) < 0 ||
        !(self->answers = answers_open(records, columns, err)))
        return NULL;
    self->options = &records->options;
    for (size_t i = 0; i < records->notes->n; i++)
        strings_add(notes_of(self), strings_get(records->notes, i));
    if (columns->annotator && name_rank(columns->annotator->key, ROLE_ANNOTATOR) < NAME_EXACT)
        notes_add(notes_of(self), file_name(self), 0,
                  "items repeat, so the rows are taken as votes by \"%s\"",
                  columns->annotator->name.bytes);
    if (self->options->id && self->options->mode != READ_LABELS)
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
    answers_destroy(&self->answers);
    columns_destroy(&self->columns);
    records_destroy(&self->records);
    g_free(self);
}

static const char *reason_to_skip(reader_t *self, const char *label)
{
    const row_t *row = self->row;
    bool is_matrix = !self->columns->id && !self->columns->n_texts;
    bool is_nameless = !is_matrix && span_is_blank(row->id) && span_is_blank(row->text);
    if (self->options->mode == READ_LABELS)
        return !*label ? "it has no label" : is_nameless ? "it has no id" : NULL;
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
            ids_make(self->occurrences, chunk);
        add_span(chunk->ids, self->row->id);
    } else if (self->columns->id && !self->noted_blank_id) {
        notes_add(notes_of(self), file_name(self), line,
                  "the first row with a blank id; such rows get ids made from their texts");
        self->noted_blank_id = true;
    }
}

static void skip(reader_t *self, const char *reason)
{
    if (self->n_skipped++ < MAX_SKIP_NOTES)
        notes_add(notes_of(self), file_name(self), self->records->record->line,
                  "skipped, because %s", reason);
}

/* `again` says that the item before it is another answer of the same row. */
static void add_item(reader_t *self, items_t *chunk, const answer_t *answer, bool again)
{
    const row_t *row = self->row;
    size_t line = self->records->record->line;
    bool by_row = self->columns->label_layout == LABELS_BY_ANNOTATOR && span_is_blank(row->id);
    if (by_row && again) {
        g_autofree char *id = g_strdup(strings_get(chunk->ids, chunk->n - 1));
        strings_add(chunk->ids, id);
    } else if (by_row) {
        ids_make_one(self->occurrences, row->text, chunk->ids);
    } else {
        add_id(self, chunk, line);
    }
    add_span(chunk->texts, row->text);
    strings_add(chunk->labels, answer->label);
    add_span(chunk->metadata, span_of_buffer(row->metadata));
    add_span(chunk->annotators, answer->annotator);
    items_end_row(chunk, line, row->inherited && *answer->label);
    self->n_rows++;
    self->n_labeled += *answer->label != '\0';
}

/* An item for each answer with a label, or else one without. */
static int add_row(reader_t *self, items_t *chunk, err_t *err)
{
    const row_t *row = self->row;
    if (row_fill(self->row, self->columns, err) < 0)
        return -1;
    size_t n = answers_count(self->answers, row), before = chunk->n;
    if (n > 1 && n * (row->text.length + row->metadata->len + FORMAT_MAX_NAME) > FORMAT_MAX_VOTES) {
        err_set(err, ERR_LIMIT,
                "this row's votes, each with its text, are past the limit of %d MiB",
                FORMAT_MAX_VOTES >> 20);
        return input_locate(file_name(self), self->records->record->line, err);
    }
    for (size_t i = 0; i < n; i++) {
        answer_t answer;
        if (answers_get(self->answers, row, i, &answer, err) < 0)
            return -1;
        if (*answer.label && row->by_model && self->options->as_votes) {
            self->n_by_model++;
            answer.label = "";
            if (self->options->mode == READ_LABELS)
                continue;
        }
        if (!*answer.label && (i + 1 < n || chunk->n > before || self->records->spare))
            continue;
        const char *reason = reason_to_skip(self, answer.label);
        if (reason) {
            skip(self, reason);
            break;
        }
        add_item(self, chunk, &answer, chunk->n > before);
    }
    return 0;
}

static bool is_full(const items_t *chunk)
{
    size_t n = chunk->n, bytes = chunk->ids->starts[chunk->ids->n] + chunk->texts->starts[n] +
                                 chunk->labels->starts[n] + chunk->metadata->starts[n];
    return n >= ITEMS_CHUNK_ROWS || bytes >= ITEMS_CHUNK_BYTES;
}

char *reader_hint(const reader_t *self, bool by_name)
{
    bool declined = (self->options->label && !*self->options->label) ||
                    self->records->parser->format == &format_ris;
    g_autofree char *hint = self->n_labeled || self->n_by_model || declined
                                ? NULL
                                : guess_labels(self->columns, by_name);
    g_autofree char *file = g_utf8_make_valid(file_name(self), -1);
    g_autofree char *note = hint ? g_strdup_printf("%s: no row has a label; %s", file, hint) : NULL;
    return note ? g_utf8_make_valid(note, -1) : NULL;
}

static void note_end(const reader_t *self)
{
    answers_end(self->answers);
    bool wants_labels = self->options->mode == READ_LABELED || self->options->mode == READ_LABELS;
    g_autofree char *hint = wants_labels ? reader_hint(self, false) : NULL;
    if (hint)
        strings_add(notes_of(self), hint);
    if (self->n_skipped > MAX_SKIP_NOTES)
        notes_add(notes_of(self), file_name(self), 0, "skipped %zu more rows",
                  self->n_skipped - MAX_SKIP_NOTES);
    if (self->n_by_model)
        notes_add(notes_of(self), file_name(self), 0,
                  "left out %zu labels whose " ITEM_SOURCE_KEY
                  " is model, since votes are people's. "
                  "Write person there in the rows that somebody has checked, or give the file to "
                  "`cartal suggest`",
                  self->n_by_model);
    else if (!self->n_rows && !self->n_skipped)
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
    ids_make(self->occurrences, items);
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
    g_autoptr(GString) labels = g_string_new("");
    for (size_t i = 0; i < columns->labels->len; i++)
        g_string_append_printf(labels, "%s%s", i ? "," : "",
                               ((column_t *)columns->labels->pdata[i])->name.bytes);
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
        "label_column", columns->label ? json_string(labels->str) : json_null(), "id_column",
        name_of(columns->id), "metadata_columns", metadata, "rows", (json_int_t)self->n_rows,
        "labeled", (json_int_t)self->n_labeled, "skipped", (json_int_t)self->n_skipped);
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
