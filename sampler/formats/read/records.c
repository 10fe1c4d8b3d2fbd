#include "sampler/formats/read/records.h"

#include "sampler/formats/json_text.h"
#include "sampler/formats/parse/json_row.h"

static bool says_little(const json_t *value)
{
    return !value || json_is_null(value) || (json_is_array(value) && !json_array_size(value));
}

static int detect_tool(records_t *self, err_t *err)
{
    json_auto_t *shape = json_object();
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

records_t *records_open(const char *path, const read_options_t *options, err_t *err)
{
    OWNED(records) *self = g_new0(records_t, 1);
    self->record = record_new();
    self->flat_rows = json_array();
    self->flat_text = g_string_new("");
    self->source = source_open(path, options->content, err);
    read_options_t syntax = *options;
    if (options->format && tool_by_name(options->format))
        syntax.format = format_jsonl.name;
    const format_t *format = self->source ? format_choose(&self->source, &syntax, err) : NULL;
    self->parser = format ? parser_open(format, self->source, options, err) : NULL;
    if (!self->parser)
        return NULL;
    if (format == &format_zip)
        self->tool = &tool_doccano;
    else if (format->json && options->format)
        self->tool = tool_by_name(options->format);
    else if (format->json && detect_tool(self, err) < 0)
        return NULL;
    return g_steal_pointer(&self);
}

void records_destroy(records_t **self_p)
{
    records_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    parser_destroy(&self->parser);
    source_destroy(&self->source);
    record_destroy(&self->record);
    json_decref(self->flat_rows);
    g_string_free(self->flat_text, true);
    g_free(self);
}

int records_restart(records_t *self, err_t *err)
{
    const format_t *format = self->parser->format;
    const read_options_t *options = self->parser->options;
    json_array_clear(self->flat_rows);
    self->n_read = self->n_flat_taken = 0;
    if (format->rewind)
        return format->rewind(self->parser, err);
    parser_destroy(&self->parser);
    self->parser = parser_open(format, self->source, options, err);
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

static int next_flattened(records_t *self, err_t *err)
{
    record_t *record = self->record;
    while (self->n_flat_taken == json_array_size(self->flat_rows)) {
        int found = parser_next(self->parser, record, err);
        if (found <= 0)
            return found;
        json_auto_t *row = record_to_json(record);
        json_array_clear(self->flat_rows);
        self->n_flat_taken = 0;
        self->tool->flatten(row, self->flat_rows);
    }
    json_t *flat = json_array_get(self->flat_rows, self->n_flat_taken++);
    json_t *columns = json_object_get(flat, "columns");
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
