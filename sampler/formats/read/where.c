#include "sampler/formats/read/where.h"

#include "sampler/formats/json_text.h"
#include "sampler/formats/parse/json_row.h"

struct where {
    json_t *values_by_key; /* arrays of strings */
};

where_t *where_new(const json_t *conditions, err_t *err)
{
    OWNED(where) *self = g_new(where_t, 1);
    self->values_by_key = json_object();
    for (size_t i = 0; i < json_array_size(conditions); i++) {
        const char *condition = json_string_value(json_array_get(conditions, i));
        const char *equals = condition ? strchr(condition, '=') : NULL;
        if (!equals || equals == condition) {
            err_set(err, ERR_USAGE, "--where takes KEY=VALUE, not \"%s\"",
                    condition ? condition : "");
            return NULL;
        }
        g_autofree char *key = span_copy(span_trim(span_between(condition, equals)));
        span_t value = span_trim(span_of(equals + 1));
        if (!json_object_get(self->values_by_key, key))
            json_object_set_new(self->values_by_key, key, json_array());
        json_array_append_new(json_object_get(self->values_by_key, key),
                              json_stringn(value.bytes, value.length));
    }
    return g_steal_pointer(&self);
}

void where_destroy(where_t **self_p)
{
    if (*self_p)
        json_decref((*self_p)->values_by_key);
    g_clear_pointer(self_p, g_free);
}

static bool is_among(const json_t *values, span_t text)
{
    text = span_trim(text);
    for (size_t i = 0; i < json_array_size(values); i++)
        if (span_equal(span_of(json_string_value(json_array_get(values, i))), text))
            return true;
    return false;
}

/* pandas turns the years of a column with gaps into 2024.0. */
static span_t as_whole_number(span_t number)
{
    bool is_whole = number.length > 2 && memcmp(span_end(number) - 2, ".0", 2) == 0;
    return (span_t){number.bytes, number.length - (is_whole ? 2 : 0)};
}

static bool field_matches(const field_t *field, const json_t *values)
{
    if (field && field->kind == FIELD_LITERAL && is_among(values, as_whole_number(field->value)))
        return true;
    if (!field || field->kind != FIELD_NESTED)
        return is_among(values, field ? field->value : span_of(""));
    json_auto_t *elements = field_to_json(field);
    g_autoptr(GString) text = g_string_new("");
    for (size_t i = 0; i < json_array_size(elements); i++) {
        json_text_append_plain(g_string_truncate(text, 0), json_array_get(elements, i));
        if (is_among(values, span_of_buffer(text)))
            return true;
    }
    return false;
}

/* The field of that name, or failing that, of that name in another letter case. */
static const field_t *find_field(const record_t *record, span_t key)
{
    const field_t *found = NULL;
    for (const field_t *field = record->fields; field < record->fields + record->n; field++)
        if (span_equal(field->name, key) ||
            (!found && field->name.length == key.length &&
             g_ascii_strncasecmp(field->name.bytes, key.bytes, key.length) == 0))
            found = field;
    return found;
}

bool where_matches(const where_t *self, const char *metadata)
{
    if (!json_object_size(self->values_by_key))
        return true;
    OWNED(record) *record = record_new();
    err_t unused;
    if (*metadata && json_row_scan(span_of(metadata), record, &unused) < 0)
        return false;
    const char *key;
    json_t *values;
    json_object_foreach (self->values_by_key, key, values)
        if (!field_matches(find_field(record, span_of(key)), values))
            return false;
    return true;
}
