#include "sampler/formats/parse/record.h"

#include "sampler/formats/json_text.h"

record_t *record_new(void)
{
    record_t *self = g_new0(record_t, 1);
    self->capacity = 16;
    self->fields = g_new(field_t, self->capacity);
    self->scratch = g_string_new("");
    return self;
}

void record_destroy(record_t **self_p)
{
    record_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_string_free(self->scratch, true);
    g_free(self->fields);
    g_free(self);
}

const field_t *record_find(const record_t *self, span_t name)
{
    for (size_t i = 0; i < self->n; i++)
        if (span_equal(self->fields[i].name, name))
            return &self->fields[i];
    return NULL;
}

void field_append_json(GString *out, const field_t *field)
{
    if (field->kind == FIELD_NULL)
        g_string_append(out, "null");
    else if (field->kind == FIELD_CELL || field->kind == FIELD_STRING)
        json_text_append_string(out, field->value);
    else
        span_append(out, field->value);
}

json_t *field_to_json(const field_t *field)
{
    if (field->kind == FIELD_NULL)
        return json_null();
    if (field->kind == FIELD_CELL || field->kind == FIELD_STRING)
        return json_stringn_nocheck(field->value.bytes, field->value.length);
    return json_loadb(field->value.bytes, field->value.length, JSON_DECODE_ANY, NULL);
}

json_t *record_to_json(const record_t *self)
{
    json_t *object = json_object();
    for (const field_t *field = self->fields; field < self->fields + self->n; field++)
        json_object_setn_new_nocheck(object, field->name.bytes, field->name.length,
                                     field_to_json(field));
    return object;
}
