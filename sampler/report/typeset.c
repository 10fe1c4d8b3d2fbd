#include "sampler/report/typeset.h"

typedef struct {
    const char *row_start, *between, *row_end;
    const char *minus, *missing;
    void (*append_character)(GString *out, char c);
} notation_t;

static void append_for_latex(GString *out, char c)
{
    static const char *const names[128] = {
        ['\\'] = "textbackslash", ['~'] = "textasciitilde", ['^'] = "textasciicircum",
        ['<'] = "textless",       ['>'] = "textgreater",    ['|'] = "textbar"};
    if ((unsigned char)c < 128 && names[(unsigned char)c])
        g_string_append_printf(out, "\\%s{}", names[(unsigned char)c]);
    else if (c == '[' || c == '*') /* after a row's end, these would be its arguments */
        g_string_append_printf(out, "{%c}", c);
    else
        g_string_append_printf(out, "%s%c", strchr("#$%&_{}", c) ? "\\" : "", c);
}

static void append_for_markdown(GString *out, char c)
{
    g_string_append_printf(out, "%s%c", strchr("\\`*_[]<>|&~$!", c) ? "\\" : "", c);
}

static const notation_t latex = {"", " & ", " \\\\\n", "$-$", "--", append_for_latex};
static const notation_t markdown = {"| ", " | ", " |\n", "-", "", append_for_markdown};

static void append_text(GString *out, const notation_t *notation, const char *text)
{
    for (; *text; text++)
        notation->append_character(out, g_ascii_iscntrl(*text) ? (char)' ' : *text);
}

static void append_value(GString *out, const notation_t *notation, const json_t *value)
{
    double number = json_number_value(value);
    if (json_is_string(value))
        append_text(out, notation, json_string_value(value));
    else if (json_is_number(value))
        g_string_append_printf(out, "%s%.*f", number < 0 ? notation->minus : "",
                               json_is_real(value) ? 3 : 0, ABS(number));
    else
        g_string_append(out, notation->missing);
}

/* The header where `row` is NULL. */
static void append_row(GString *out, const notation_t *notation, char **keys, const json_t *row)
{
    for (char **key = keys; *key; key++) {
        g_string_append(out, key == keys ? notation->row_start : notation->between);
        g_autofree char *title = g_strdelimit(g_strdup(*key), "_", ' ');
        if (row)
            append_value(out, notation, json_object_get(row, *key));
        else
            append_text(out, notation, title);
    }
    g_string_append(out, notation->row_end);
}

static bool is_text(const json_t *rows, const char *key)
{
    return json_is_string(json_object_get(json_array_get(rows, 0), key));
}

char *typeset_latex(const char *columns, const json_t *rows)
{
    g_auto(GStrv) keys = g_strsplit(columns, " ", -1);
    GString *out = g_string_new("\\begin{tabular}{");
    for (char **key = keys; *key; key++)
        g_string_append_c(out, is_text(rows, *key) ? 'l' : 'r');
    g_string_append(out, "}\n\\hline\n");
    append_row(out, &latex, keys, NULL);
    g_string_append(out, "\\hline\n");
    for (size_t i = 0; i < json_array_size(rows); i++)
        append_row(out, &latex, keys, json_array_get(rows, i));
    return g_string_free(g_string_append(out, "\\hline\n\\end{tabular}\n"), FALSE);
}

char *typeset_markdown(const char *columns, const json_t *rows)
{
    g_auto(GStrv) keys = g_strsplit(columns, " ", -1);
    GString *out = g_string_new(NULL);
    append_row(out, &markdown, keys, NULL);
    for (char **key = keys; *key; key++)
        g_string_append(out, is_text(rows, *key) ? "|---" : "|--:");
    g_string_append(out, "|\n");
    for (size_t i = 0; i < json_array_size(rows); i++)
        append_row(out, &markdown, keys, json_array_get(rows, i));
    return g_string_free(out, FALSE);
}
