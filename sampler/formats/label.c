#include "sampler/formats/label.h"

#include "sampler/formats/json_text.h"

#include <math.h>

char **label_split(const char *label)
{
    return g_strsplit(g_str_equal(label, LABEL_NONE) ? "" : label, LABEL_SEPARATOR, -1);
}

bool label_score(const char *label, double *score)
{
    if (!span_is_number(span_of(label)))
        return false;
    double value = g_ascii_strtod(label, NULL);
    if (score)
        *score = value;
    return isfinite(value);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void trim_in_place(char *name, size_t length)
{
    span_t trimmed = span_trim((span_t){name, length});
    memmove(name, trimmed.bytes, trimmed.length);
    name[trimmed.length] = '\0';
}

void label_normalize(GString *label)
{
    if (g_str_equal(label->str, LABEL_NONE))
        return;
    if (!label_has_several(label->str)) {
        trim_in_place(label->str, label->len);
        g_string_truncate(label, strlen(label->str));
        return;
    }
    g_auto(GStrv) names = label_split(label->str);
    size_t n = g_strv_length(names);
    for (size_t i = 0; i < n; i++)
        trim_in_place(names[i], strlen(names[i]));
    qsort(names, n, sizeof *names, compare_names);
    g_string_truncate(label, 0);
    for (size_t i = 0; i < n; i++) {
        if (i && strcmp(names[i], names[i - 1]) == 0)
            continue;
        g_string_append(label, label->len ? LABEL_SEPARATOR : "");
        g_string_append(label, names[i]);
    }
}

static bool append_name(GString *label, const json_t *value)
{
    if (json_is_array(value) || json_is_object(value))
        return false;
    if (json_is_string(value))
        g_string_append(label, json_string_value(value));
    else if (value && !json_is_null(value))
        json_text_append(label, value);
    return true;
}

char *label_from_json(const json_t *value, err_t *err)
{
    g_autoptr(GString) label = g_string_new("");
    bool valid = json_is_array(value) || append_name(label, value);
    for (size_t i = 0; valid && i < json_array_size(value); i++) {
        g_string_append(label, i ? LABEL_SEPARATOR : "");
        valid = append_name(label, json_array_get(value, i));
    }
    if (!valid) {
        err_set(err, ERR_INPUT, "a label must be a class name, a number or a list of class names");
        return NULL;
    }
    label_normalize(label);
    if (g_str_equal(label->str, LABEL_NONE))
        g_string_truncate(label, 0); /* two blank names */
    if (json_is_array(value) && !json_array_size(value))
        g_string_assign(label, LABEL_NONE);
    return g_string_free(g_steal_pointer(&label), false);
}

json_t *label_to_json(const char *label)
{
    if (!label_has_several(label))
        return *label ? json_string(label) : json_null();
    g_auto(GStrv) names = label_split(label);
    json_t *array = json_array();
    for (char **name = names; *name; name++)
        json_array_append_new(array, json_string(*name));
    return array;
}
