#include "sampler/formats/json_text.h"

void json_text_append_string(GString *out, span_t text)
{
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    g_string_append_c(out, '"');
    for (const char *at = text.bytes, *end = span_end(text); at < end; at++) {
        const char *stop = span_find_special(text, at, '"', '\\');
        span_append(out, span_between(at, stop));
        if ((at = stop) == end)
            break;
        const char *known = memchr(special, *at, sizeof special - 1);
        if (known) {
            g_string_append_c(out, '\\');
            g_string_append_c(out, letters[known - special]);
        } else {
            g_string_append_printf(out, "\\u%04x", *at);
        }
    }
    g_string_append_c(out, '"');
}

void json_text_append_real(GString *out, double value)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, formats[i], value), NULL) ==
            value)
            break;
    g_string_append(out, digits);
}

static void append_object(GString *out, const json_t *object)
{
    const char *key, *separator = "";
    json_t *value;
    g_string_append_c(out, '{');
    json_object_foreach ((json_t *)object, key, value) {
        g_string_append(out, separator);
        json_text_append_string(out, span_of(key));
        g_string_append_c(out, ':');
        json_text_append(out, value);
        separator = ",";
    }
    g_string_append_c(out, '}');
}

void json_text_append(GString *out, const json_t *value)
{
    size_t start = out->len;
    if (json_is_object(value)) {
        append_object(out, value);
    } else if (json_is_array(value)) {
        g_string_append_c(out, '[');
        for (size_t i = 0; i < json_array_size(value); i++) {
            g_string_append(out, i ? "," : "");
            json_text_append(out, json_array_get(value, i));
        }
        g_string_append_c(out, ']');
    } else if (json_is_string(value)) {
        json_text_append_string(out, span_of(json_string_value(value)));
    } else if (json_is_integer(value)) {
        g_string_append_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        json_text_append_real(out, json_real_value(value));
        g_string_append(out, strpbrk(out->str + start, ".e") ? "" : ".0");
    } else {
        g_string_append(out, json_is_true(value)    ? "true"
                             : json_is_false(value) ? "false"
                                                    : "null");
    }
}

void json_text_append_plain(GString *out, const json_t *value)
{
    if (json_is_string(value))
        g_string_append(out, json_string_value(value));
    else if (value && !json_is_null(value))
        json_text_append(out, value);
}
