/* Unlike an import, this guesses at no column: a wrong guess would overwrite the pool's texts. */
#include "sampler/transfer/corrections.h"

#include "proto/message.h"
#include "sampler/formats/input.h"
#include "sampler/formats/json_text.h"
#include "sampler/formats/read/records.h"
#include "sampler/service/operations/item_frame.h"

typedef struct {
    const char *id, *text, *label; /* the columns' names */
    bool has_texts, has_labels;
    GString *metadata;
} reading_t;

static bool is_named(const field_t *field, const char *name)
{
    return field->name.length == strlen(name) &&
           g_ascii_strncasecmp(field->name.bytes, name, field->name.length) == 0;
}

static void add_metadata(GString *out, const field_t *field)
{
    g_string_append_c(out, out->len ? ',' : '{');
    json_text_append_string(out, field->name);
    g_string_append_c(out, ':');
    field_append_json(out, field);
}

/* A table's row comes without its empty cells. They say that the item has no such key. */
static void add_empty_cells(const strings_t *header, record_t *record)
{
    for (size_t i = 0; header && i < header->n; i++) {
        span_t name = {strings_get(header, i), strings_length(header, i)};
        if (name.length > 0 && !record_find(record, name))
            record_add(record, name, span_of(""), FIELD_NULL);
    }
}

static int add_row(reading_t *self, const records_t *records, items_t *items, err_t *err)
{
    record_t *record = records->record;
    add_empty_cells(records->parser->header, record);
    span_t id = span_of(""), text = span_of("");
    g_string_truncate(self->metadata, 0);
    for (const field_t *field = record->fields; field < record->fields + record->n; field++) {
        bool is_id = is_named(field, self->id), is_text = is_named(field, self->text);
        if ((is_id || is_text) && field->kind == FIELD_NESTED)
            return err_set(err, ERR_INPUT, "\"%s\" holds a list or an object",
                           is_id ? self->id : self->text);
        self->has_texts |= is_text;
        if (is_id || is_text)
            *(is_id ? &id : &text) = field->value;
        else if (is_named(field, self->label) || is_named(field, ITEM_INHERITED_KEY))
            self->has_labels |= field->value.length > 0;
        else
            add_metadata(self->metadata, field);
    }
    if (span_is_blank(id))
        return err_set(err, ERR_INPUT, "the row has no \"%s\"; --id names another column",
                       self->id);
    g_string_append(self->metadata, self->metadata->len ? "}" : "");
    g_autofree char *id_text = span_copy(id), *new_text = span_copy(text);
    items_add(items, &(item_t){.id = id_text, .text = new_text, .metadata = self->metadata->str});
    return 0;
}

static void add_notes(const reading_t *self, const records_t *records, strings_t *notes)
{
    for (size_t i = 0; i < records->notes->n; i++)
        strings_add(notes, strings_get(records->notes, i));
    if (!self->has_texts)
        strings_add(notes,
                    "the file has no texts, so only metadata changes; --text names their column");
    if (self->has_labels)
        strings_add(notes, "the file's labels are not used; `cartal label` records labels");
}

static bool is_full(const items_t *items)
{
    return items->texts->starts[items->n] + items->metadata->starts[items->n] >
           16 * ITEMS_CHUNK_BYTES;
}

GPtrArray *corrections_read(const char *path, const read_options_t *options, strings_t *notes,
                            err_t *err)
{
    OWNED(records) *records = records_new(path, options->content, err);
    if (!records || records_start(records, options, err) < 0)
        return NULL;
    g_autoptr(GString) metadata = g_string_new(NULL);
    reading_t self = {.id = options->id ? options->id : "id",
                      .text = options->text ? options->text : "text",
                      .label = options->label ? options->label : "label",
                      .metadata = metadata};
    g_autoptr(GPtrArray) frames = frames_new();
    for (int more = 1; more > 0;) {
        OWNED(items) *items = items_new();
        while (!is_full(items) && (more = records_next(records, err)) > 0)
            if (add_row(&self, records, items, err) < 0) {
                input_locate(records->source->name, records->record->line, err);
                return NULL;
            }
        g_ptr_array_add(frames, item_frame_pack(items));
        if (more < 0 || frames_check(frames, err) < 0)
            return NULL;
    }
    if (options->text && *options->text && !self.has_texts) {
        err_set(err, ERR_INPUT, "%s has no column \"%s\"", records->source->name, options->text);
        return NULL;
    }
    add_notes(&self, records, notes);
    return g_steal_pointer(&frames);
}
