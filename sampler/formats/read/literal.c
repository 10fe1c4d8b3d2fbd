#include "sampler/formats/read/literal.h"

#include "sampler/formats/span.h"

enum {
    MAX_DEPTH = 4
};

static char peek(const char **at)
{
    while (g_ascii_isspace(**at))
        ++*at;
    return **at;
}

static json_t *parse_string(const char **at)
{
    g_autoptr(GString) text = g_string_new("");
    char quote = *(*at)++;
    for (; **at && **at != quote; ++*at) {
        *at += **at == '\\' && (*at)[1] && strchr("\\'\"", (*at)[1]);
        g_string_append_c(text, **at);
    }
    return **at && ++*at ? json_string(text->str) : NULL;
}

static json_t *parse_word(const char **at)
{
    span_t word = {*at, strcspn(*at, " \t\r\n,:)]}")};
    *at = span_end(word);
    if (span_is_among(word, "True TRUE true np.True_"))
        return json_true();
    if (span_is_among(word, "False FALSE false np.False_"))
        return json_false();
    if (span_is_among(word, "None nan NA null"))
        return json_null();
    if (!span_is_number(word))
        return NULL;
    g_autofree char *digits = span_copy(word);
    json_t *number = json_loads(digits, JSON_DECODE_ANY, NULL);
    return number ? number : json_real(g_ascii_strtod(digits, NULL));
}

static json_t *parse_value(const char **at, int depth);

/* NumPy leaves out the commas. Braces hold a mapping, or else a set. */
static json_t *parse_members(const char **at, char close, int depth)
{
    json_auto_t *list = json_array(), *mapping = json_object();
    while (peek(at) != close) {
        json_auto_t *value = parse_value(at, depth + 1);
        if (!value)
            return NULL;
        if (close == '}' && peek(at) == ':') {
            ++*at;
            if (json_object_set_new(mapping, json_string_value(value), parse_value(at, depth + 1)) <
                0)
                return NULL;
        } else {
            json_array_append(list, value);
        }
        *at += peek(at) == ',';
    }
    ++*at;
    if (json_object_size(mapping))
        return json_array_size(list) ? NULL : json_incref(mapping);
    return json_incref(list);
}

/* NumPy 2 prints a scalar in a list as np.int64(1). */
static json_t *parse_typed(const char **at, int depth)
{
    *at = strchr(*at, '(') + 1;
    json_auto_t *value = depth < MAX_DEPTH ? parse_value(at, depth + 1) : NULL;
    return value && peek(at) == ')' && ++*at ? json_incref(value) : NULL;
}

static json_t *parse_value(const char **at, int depth)
{
    static const char opening[] = "[({", closing[] = "])}";
    if (peek(at) == '\'' || **at == '"')
        return parse_string(at);
    if (g_str_has_prefix(*at, "np.") && (*at)[strspn(*at, "np.abcdefghijklmoqrstu_0123468")] == '(')
        return parse_typed(at, depth);
    *at += g_str_has_prefix(*at, "c(");
    const char *open = **at ? strchr(opening, **at) : NULL;
    if (!open)
        return parse_word(at);
    ++*at;
    return depth < MAX_DEPTH ? parse_members(at, closing[open - opening], depth) : NULL;
}

json_t *literal_parse(const char *cell)
{
    if (g_str_equal(cell, "set()") || g_str_equal(cell, "character(0)"))
        return json_array();
    const char *start = cell + (cell[0] == 'c' && cell[1] == '(');
    /* Numbers in parentheses or braces are more often a class's name. */
    if (*start != '[' && !((*start == '(' || *start == '{') && strpbrk(start, "'\"")))
        return NULL;
    json_t *value = json_loads(cell, 0, NULL);
    if (value)
        return value;
    json_auto_t *lenient = parse_value(&start, 0);
    return !peek(&start) ? json_incref(lenient) : NULL;
}
