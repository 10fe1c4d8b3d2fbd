#include "sampler/report/page.h"

#include "cartography/base/asset.h"
#include "sampler/report/markup.h"

ASSET(page_style, "sampler/report/page.css");

struct page {
    GString *html;
    bool in_plots; /* a row of plots is open */
};

static void append_element(GString *out, const char *tag, const char *class, const char *text)
{
    g_string_append_printf(out, class ? "<%s class='%s'>" : "<%s>", tag, class);
    markup_append_text(out, text);
    g_string_append_printf(out, "</%s>\n", tag);
}

/* Where the next block other than a plot goes. */
static GString *next_block(page_t *self)
{
    if (self->in_plots)
        g_string_append(self->html, "</div>\n");
    self->in_plots = false;
    return self->html;
}

page_t *page_new(const char *title, const char *subtitle)
{
    page_t *self = g_new0(page_t, 1);
    self->html =
        g_string_new("<!doctype html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
                     "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
                     "<meta http-equiv='Content-Security-Policy' "
                     "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
    append_element(self->html, "title", NULL, title);
    g_string_append_printf(self->html, "<style>\n%s</style>\n<main>\n", page_style);
    append_element(self->html, "h1", NULL, title);
    if (subtitle)
        append_element(self->html, "p", "subtitle", subtitle);
    return self;
}

void page_destroy(page_t **self_p)
{
    g_autofree page_t *self = g_steal_pointer(self_p);
    if (self)
        g_string_free(self->html, TRUE);
}

void page_heading(page_t *self, const char *text)
{
    append_element(next_block(self), "h2", NULL, text);
}

G_GNUC_PRINTF(3, 0)
static void add_paragraph(page_t *self, const char *class, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    append_element(next_block(self), "p", class, text);
}

void page_paragraph(page_t *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_paragraph(self, NULL, format, arguments);
    va_end(arguments);
}

void page_callout(page_t *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_paragraph(self, "callout", format, arguments);
    va_end(arguments);
}

static char *show_value(const json_t *value)
{
    if (!value || json_is_null(value))
        return g_strdup("–");
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    if (json_is_real(value))
        return g_strdup_printf("%.3f", json_real_value(value));
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "yes" : "no");
    if (json_is_array(value)) {
        g_auto(GStrv) parts = g_new0(char *, json_array_size(value) + 1);
        for (size_t i = 0; i < json_array_size(value); i++)
            parts[i] = show_value(json_array_get(value, i));
        return g_strjoinv(", ", parts);
    }
    return json_dumps(value, JSON_ENCODE_ANY);
}

static void append_key(GString *out, const char *tag, const char *class, const char *key)
{
    g_autofree char *words = g_strdelimit(g_strdup(key), "_", ' ');
    append_element(out, tag, class, words);
}

static void append_value(GString *out, const char *tag, const char *class, const json_t *value)
{
    g_autofree char *text = show_value(value);
    append_element(out, tag, class, text);
}

void page_facts(page_t *self, const json_t *record)
{
    GString *out = g_string_append(next_block(self), "<dl>\n");
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)record, key, value) {
        g_string_append(out, "<div>");
        append_key(out, "dt", NULL, key);
        append_value(out, "dd", NULL, value);
        g_string_append(out, "</div>\n");
    }
    g_string_append(out, "</dl>\n");
}

static const char *column_class(const json_t *rows, const char *key)
{
    for (size_t row = 0; row < json_array_size(rows); row++)
        if (json_is_number(json_object_get(json_array_get(rows, row), key)))
            return "number";
    return NULL;
}

void page_table(page_t *self, const char *columns, const json_t *rows)
{
    g_auto(GStrv) keys = g_strsplit(columns, " ", -1);
    g_autofree const char **classes = g_new0(const char *, g_strv_length(keys));
    GString *out = g_string_append(next_block(self), "<div class='table'><table>\n<tr>");
    for (size_t k = 0; keys[k]; k++) {
        classes[k] = column_class(rows, keys[k]);
        append_key(out, "th", classes[k], keys[k]);
    }
    for (size_t row = 0; row < json_array_size(rows); row++) {
        g_string_append(out, "</tr>\n<tr>");
        for (size_t k = 0; keys[k]; k++)
            append_value(out, "td", classes[k],
                         json_object_get(json_array_get(rows, row), keys[k]));
    }
    g_string_append(out, "</tr>\n</table></div>\n");
}

void page_plot(page_t *self, const plot_t *plot, const char *caption)
{
    if (!self->in_plots)
        g_string_append(self->html, "<div class='plots'>\n");
    self->in_plots = true;
    g_autofree char *svg = plot_svg(plot);
    g_string_append_printf(self->html, "<figure>\n%s", svg);
    if (caption)
        append_element(self->html, "figcaption", NULL, caption);
    g_string_append(self->html, "</figure>\n");
}

void page_markup(page_t *self, const char *markup)
{
    g_string_append(next_block(self), markup);
}

char *page_html(const page_t *self)
{
    return g_strconcat(self->html->str, self->in_plots ? "</div>\n" : "", "</main>\n</html>\n",
                       NULL);
}
