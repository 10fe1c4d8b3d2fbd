#include "proto/params.h"

#include <math.h>

static const char *const kind_names[] = {
    [PARAM_FLAG] = "true or false",
    [PARAM_INT] = "a whole number",
    [PARAM_REAL] = "a number",
    [PARAM_STRING] = "UTF-8 text",
    [PARAM_STRINGS] = "a list of strings",
    [PARAM_ARRAY] = "a list",
    [PARAM_OBJECT] = "an object",
};

const param_t *params_find(const param_t *const *tables, const char *name)
{
    for (; *tables; tables++)
        for (const param_t *param = *tables; param->name; param++)
            if (strcmp(param->name, name) == 0)
                return param;
    return NULL;
}

static bool is_text(const json_t *value)
{
    return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
}

static bool has_kind(const json_t *value, param_kind_t kind)
{
    switch (kind) {
    case PARAM_FLAG:
        return json_is_boolean(value);
    case PARAM_INT:
        return json_is_integer(value);
    case PARAM_REAL:
        return json_is_number(value);
    case PARAM_STRING:
        return is_text(value);
    case PARAM_STRINGS:
        for (size_t i = 0; i < json_array_size(value); i++)
            if (!is_text(json_array_get(value, i)))
                return false;
        return json_is_array(value);
    case PARAM_ARRAY:
        return json_is_array(value);
    case PARAM_OBJECT:
        return json_is_object(value);
    }
    return false;
}

static int check_value(const param_t *param, const json_t *value, const char *shown, err_t *err)
{
    if (!has_kind(value, param->kind))
        return err_set(err, ERR_USAGE, "%s must be %s", shown, kind_names[param->kind]);
    bool is_list = json_is_array(value);
    double size = is_list ? (double)json_array_size(value) : json_number_value(value);
    if (param->min < param->max && (size < param->min || size > param->max))
        return err_set(err, ERR_USAGE, "%s must %s from %.16g to %.16g%s, not %.16g", shown,
                       is_list ? "have" : "be", param->min, param->max, is_list ? " entries" : "",
                       size);
    if (param->choices && json_is_string(value)) {
        g_auto(GStrv) choices = g_strsplit(param->choices, "|", -1);
        g_autofree char *list = g_strjoinv(", ", choices);
        if (!g_strv_contains((const char *const *)choices, json_string_value(value)))
            return err_set(err, ERR_USAGE, "%s must be one of %s, not \"%s\"", shown, list,
                           json_string_value(value));
    }
    return 0;
}

/* NULL where the text is not of that kind. */
static json_t *parse_text(param_kind_t kind, const char *text)
{
    gint64 whole;
    char *end;
    switch (kind) {
    case PARAM_INT:
        return g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &whole, NULL)
                   ? json_integer(whole)
                   : NULL;
    case PARAM_REAL: {
        double real = g_ascii_strtod(text, &end);
        return *text && !*end && isfinite(real) ? json_real(real) : NULL;
    }
    case PARAM_STRING:
        return json_string(text);
    case PARAM_STRINGS:
        return json_pack("[s]", text);
    default:
        return json_loads(text, JSON_DECODE_ANY, NULL);
    }
}

int params_add_text(json_t *values, const param_t *param, const char *text, const char *shown,
                    err_t *err)
{
    json_auto_t *value = parse_text(param->kind, text);
    if (!value)
        return err_set(err, ERR_USAGE, "%s must be %s, not \"%s\"", shown, kind_names[param->kind],
                       text);
    if (check_value(param, value, shown, err) < 0)
        return -1;
    json_t *earlier = json_object_get(values, param->name);
    if (param->kind == PARAM_STRINGS && earlier)
        json_array_extend(earlier, value);
    else
        json_object_set(values, param->name, value);
    return 0;
}

static int complete(const param_t *param, json_t *values, err_t *err)
{
    if (json_object_get(values, param->name))
        return 0;
    if (param->required)
        return err_set(err, ERR_USAGE, "%s is required", param->name);
    return param->fallback ? params_add_text(values, param, param->fallback, param->name, err) : 0;
}

int params_check(const param_t *const *tables, json_t *values, err_t *err)
{
    if (!json_is_object(values))
        return err_set(err, ERR_USAGE, "the parameters must be an object");
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe (values, next, name, value) {
        const param_t *param = params_find(tables, name);
        if (!param)
            return err_set(err, ERR_USAGE, "unknown parameter \"%s\"", name);
        if (json_is_null(value))
            json_object_del(values, param->name);
        else if (check_value(param, value, name, err) < 0)
            return -1;
    }
    for (; *tables; tables++)
        for (const param_t *param = *tables; param->name; param++)
            if (complete(param, values, err) < 0)
                return -1;
    return 0;
}

void params_bind(const param_t *params, const json_t *values, void *settings)
{
    for (const param_t *param = params; param->name; param++) {
        void *field = (char *)settings + param->offset;
        const json_t *value = json_object_get(values, param->name);
        if (!value)
            continue;
        if (param->kind == PARAM_FLAG)
            *(bool *)field = json_is_true(value);
        else if (param->kind == PARAM_INT)
            *(int64_t *)field = json_integer_value(value);
        else if (param->kind == PARAM_REAL)
            *(double *)field = json_number_value(value);
        else if (param->kind == PARAM_STRING)
            *(const char **)field = json_string_value(value);
        for (size_t i = 0; param->kind == PARAM_STRINGS && (double)i <= param->max; i++)
            ((const char **)field)[i] = json_string_value(json_array_get(value, i));
    }
}

json_t *params_pick(const param_t *params, const json_t *values)
{
    json_t *picked = json_object();
    for (const param_t *param = params; param->name; param++) {
        json_t *value = json_object_get(values, param->name);
        if (value)
            json_object_set(picked, param->name, value);
    }
    return picked;
}

bool params_flag(const json_t *values, const char *name)
{
    return json_is_true(json_object_get(values, name));
}

int64_t params_int(const json_t *values, const char *name)
{
    return json_integer_value(json_object_get(values, name));
}

double params_real(const json_t *values, const char *name)
{
    return json_number_value(json_object_get(values, name));
}

const char *params_string(const json_t *values, const char *name)
{
    return json_string_value(json_object_get(values, name));
}

strings_t *params_strings(const json_t *values, const char *name)
{
    const json_t *array = json_object_get(values, name);
    strings_t *strings = strings_new();
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            strings_add(strings, json_string_value(json_array_get(array, i)));
    return strings;
}
