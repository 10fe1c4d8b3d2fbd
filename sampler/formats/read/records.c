#include "sampler/formats/read/records.h"

#include "sampler/formats/json_text.h"
#include "sampler/formats/parse/json_row.h"
#include "sampler/formats/read/literal.h"

static bool says_little(const json_t *value)
{
    return !value || json_is_null(value) || (json_is_array(value) && !json_array_size(value));
}

static int detect_tool(records_t *self, err_t *err)
{
    json_t *shape = self->shape = json_object();
    int found = 1;
    while (self->n_read < RECORDS_SAMPLE && (found = records_next(self, err)) > 0)
        for (size_t i = 0; i < self->record->n; i++) {
            const field_t *field = &self->record->fields[i];
            if (says_little(json_object_getn(shape, field->name.bytes, field->name.length)))
                json_object_setn_new(shape, field->name.bytes, field->name.length,
                                     field_to_json(field));
        }
    if (found < 0)
        return -1;
    self->tool = tool_by_shape(shape);
    return records_restart(self, err);
}

records_t *records_new(const char *path, GBytes *content, err_t *err)
{
    OWNED(records) *self = g_new0(records_t, 1);
    self->record = record_new();
    self->notes = strings_new();
    self->flat.rows = json_array();
    self->flat_text = g_string_new("");
    self->noted = g_ptr_array_new();
    self->folder = !content && g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    self->source = source_open(path, self->folder ? nothing : content, err);
    return self->source ? g_steal_pointer(&self) : NULL;
}

static void forget_pass(records_t *self)
{
    json_array_clear(self->flat.rows);
    g_ptr_array_set_size(self->noted, 0);
    self->n_read = self->n_flat_taken = 0;
}

/* Its flattened records, saved through pandas. */
static bool is_argillas_table(const records_t *self)
{
    const strings_t *header = self->parser->header;
    for (size_t i = 0; header && i < header->n; i++)
        if (g_str_has_suffix(strings_get(header, i), ".responses.users"))
            return true;
    return false;
}

int records_start(records_t *self, const read_options_t *options, err_t *err)
{
    parser_destroy(&self->parser);
    json_decref(g_steal_pointer(&self->shape));
    forget_pass(self);
    self->options = *options;
    const tool_t *named = options->format ? tool_by_name(options->format) : NULL;
    self->tool = NULL;
    self->submitted = self->spare = false;
    if (named)
        self->options.format = format_jsonl.name;
    self->parser = self->folder ? parser_open(&format_folder, self->source, &self->options, err)
                                : parser_open_chosen(&self->source, &self->options, err);
    if (!self->parser)
        return -1;
    const format_t *format = self->parser->format;
    if (format == &format_zip)
        self->tool = &tool_doccano;
    else if (format->json && options->format)
        self->tool = named;
    else if (format->json)
        return detect_tool(self, err);
    else if (is_argillas_table(self))
        self->tool = &tool_argilla;
    return 0;
}

bool records_has_column(const records_t *self, const char *name)
{
    const strings_t *header = self->parser->header;
    for (size_t i = 0; header && i < header->n; i++)
        if (g_str_equal(strings_get(header, i), name))
            return true;
    return false;
}

bool records_are_label_studios_table(const records_t *self)
{
    return records_has_column(self, "annotation_id") && records_has_column(self, "lead_time");
}

bool records_are_doccanos(const records_t *self)
{
    return self->tool == &tool_doccano || self->parser->label_separator;
}

void records_destroy(records_t **self_p)
{
    records_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    parser_destroy(&self->parser);
    source_destroy(&self->source);
    record_destroy(&self->record);
    json_decref(self->flat.rows);
    json_decref(self->shape);
    strings_destroy(&self->notes);
    g_ptr_array_unref(self->noted);
    g_string_free(self->flat_text, true);
    g_free(self);
}

int records_restart(records_t *self, err_t *err)
{
    const format_t *format = self->parser->format;
    forget_pass(self);
    if (format->rewind)
        return format->rewind(self->parser, err);
    parser_destroy(&self->parser);
    self->parser = parser_open(format, self->source, &self->options, err);
    return self->parser ? 0 : -1;
}

static void append_members(GString *out, json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        g_string_append(out, out->len > 1 ? "," : "");
        json_text_append_string(out, span_of(key));
        g_string_append_c(out, ':');
        json_text_append(out, value);
    }
}

static void parse_lists(json_t *row)
{
    const char *key;
    json_t *cell;
    json_object_foreach (row, key, cell) {
        json_t *list = strstr(key, ".responses") ? literal_parse(json_string_value(cell)) : NULL;
        if (list)
            json_object_set_new(row, key, list);
    }
}

static void note_left(records_t *self)
{
    const char *left = self->flat.left;
    if (!left || g_ptr_array_find_with_equal_func(self->noted, left, g_str_equal, NULL))
        return;
    g_ptr_array_add(self->noted, (char *)left);
    notes_add(self->parser->notes, self->source->name, self->record->line, "%s", left);
}

static int next_flattened(records_t *self, err_t *err)
{
    record_t *record = self->record;
    while (self->n_flat_taken == json_array_size(self->flat.rows)) {
        int found = parser_next(self->parser, record, err);
        if (found <= 0)
            return found;
        json_auto_t *row = record_to_json(record);
        if (self->parser->header)
            parse_lists(row);
        json_array_clear(self->flat.rows);
        self->n_flat_taken = 0;
        self->flat.left = NULL;
        self->tool->flatten(row, &self->flat);
        note_left(self);
    }
    json_t *flat = json_array_get(self->flat.rows, self->n_flat_taken++);
    json_t *columns = json_object_get(flat, "columns");
    self->submitted = json_is_true(json_object_get(flat, "submitted"));
    self->spare = json_is_true(json_object_get(flat, "spare"));
    g_string_assign(self->flat_text, "{");
    append_members(self->flat_text, columns);
    append_members(self->flat_text, json_object_get(flat, "answers"));
    g_string_append_c(self->flat_text, '}');
    if (json_row_scan(span_of_buffer(self->flat_text), record, err) < 0)
        return input_locate(self->source->name, record->line, err);
    for (size_t i = json_object_size(columns); i < record->n; i++)
        record->fields[i].answer = true;
    return 1;
}

int records_next(records_t *self, err_t *err)
{
    int found =
        self->tool ? next_flattened(self, err) : parser_next(self->parser, self->record, err);
    self->n_read += found > 0;
    return found;
}
