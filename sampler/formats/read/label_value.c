#include "sampler/formats/read/label_value.h"

#include "sampler/formats/json_text.h"
#include "sampler/formats/label.h"

#include <math.h>

/* From 0 to 1, or -1 for what is no weight. */
static double weight_of(const json_t *value)
{
    double weight = json_is_boolean(value)  ? json_is_true(value)
                    : json_is_number(value) ? json_number_value(value)
                                            : -1;
    return weight >= 0 && weight <= 1 ? weight : -1;
}

size_t label_value_weights(const json_t *value)
{
    size_t n = json_array_size(value);
    for (size_t i = 0; i < n; i++)
        if (weight_of(json_array_get(value, i)) < 0)
            return 0;
    return n > 1 ? n : 0;
}

static void start_name(GString *label)
{
    if (label->len)
        g_string_append(label, LABEL_SEPARATOR);
}

/* Fractions that add up to 1 choose the likeliest class; other weights, all from a half up. */
static value_t read_weights(json_t *by_name, GString *label)
{
    value_t read = {.kind = VALUE_WEIGHTS};
    const char *name, *best = NULL;
    json_t *value;
    double sum = 0, most = -1;
    json_object_foreach (by_name, name, value) {
        double weight = json_is_null(value) ? 0 : weight_of(value);
        if (weight < 0)
            return (value_t){.kind = VALUE_INVALID};
        read.soft |= weight > 0 && weight < 1;
        sum += weight;
        best = weight > most ? name : best;
        most = MAX(most, weight);
    }
    bool exclusive = read.soft && fabs(sum - 1) < 0.02;
    if (json_object_size(by_name) == 1 && most < 0.5) {
        g_string_append(label, best);
        read.kind = VALUE_REFUSAL;
        return read;
    }
    json_object_foreach (by_name, name, value)
        if (exclusive ? name == best : weight_of(value) >= 0.5) {
            start_name(label);
            g_string_append(label, name);
        }
    return read;
}

static value_t read_by_position(const json_t *list, GString *label)
{
    json_auto_t *by_name = json_object();
    for (size_t i = 0; i < json_array_size(list); i++) {
        char name[24];
        g_snprintf(name, sizeof name, "%zu", i);
        json_object_set(by_name, name, json_array_get(list, i));
    }
    return read_weights(by_name, label);
}

static bool is_span(const json_t *value)
{
    if (json_is_array(value))
        return json_is_number(json_array_get(value, 0)) && json_is_number(json_array_get(value, 1));
    return json_object_get(value, "start") || json_object_get(value, "start_offset");
}

static bool append_path(const json_t *path, GString *label)
{
    for (size_t i = 0; i < json_array_size(path); i++) {
        const char *step = json_string_value(json_array_get(path, i));
        if (!step)
            return false;
        g_string_append(g_string_append(label, i ? "/" : ""), step);
    }
    return true;
}

static value_t read_list(const json_t *list, GString *label)
{
    value_t read = {.kind = json_array_size(list) ? VALUE_NAMES : VALUE_EMPTY};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        if (is_span(entry))
            return (value_t){.kind = VALUE_SPANS};
        start_name(label);
        if (json_is_object(entry) || !append_path(entry, label))
            return (value_t){.kind = VALUE_INVALID};
        if (!json_is_array(entry))
            json_text_append_plain(label, entry);
        read.repeated |= i && json_equal(entry, json_array_get(list, i - 1));
        read.repeated |= i > 1 && json_equal(entry, json_array_get(list, 0));
    }
    return read;
}

/* Label Studio's flat exports wrap an answer in an object, and some of those in a list. So
 * do spaCy's pairs of text and annotations. */
static const json_t *unwrap(const json_t *value)
{
    const json_t *object = json_array_size(value) == 1 ? json_array_get(value, 0) : value;
    static const char *const keys[] = {"choices", "taxonomy", "rating", "number", "cats"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && json_object_size(object) == 1; i++)
        if (json_object_get(object, keys[i]))
            return json_object_get(object, keys[i]);
    return value;
}

value_t label_value_read(const json_t *value, bool by_position, GString *label)
{
    value = unwrap(value);
    if (by_position && label_value_weights(value))
        return read_by_position(value, label);
    if (json_is_array(value))
        return read_list(value, label);
    if (is_span(value) || json_is_array(json_object_get(value, "entities")))
        return (value_t){.kind = VALUE_SPANS};
    if (json_object_size(value))
        return read_weights((json_t *)value, label);
    if (!json_is_object(value))
        json_text_append_plain(label, value);
    return (value_t){.kind = VALUE_NAMES};
}
