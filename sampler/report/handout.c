#include "sampler/report/handout.h"

#include "sampler/report/markup.h"
#include "sampler/report/typeset.h"

struct handout {
    page_t *page; /* one of these is NULL */
    GString *markdown;
};

handout_t *handout_new(const char *title, bool as_markdown)
{
    handout_t *self = g_new0(handout_t, 1);
    if (as_markdown)
        g_string_printf(self->markdown = g_string_new(NULL), "# %s\n", title);
    else
        self->page = page_new(title, NULL);
    return self;
}

void handout_destroy(handout_t **self_p)
{
    g_autofree handout_t *self = g_steal_pointer(self_p);
    if (self && self->markdown)
        g_string_free(self->markdown, TRUE);
    else if (self)
        page_destroy(&self->page);
}

void handout_heading(handout_t *self, const char *text)
{
    if (self->page)
        page_heading(self->page, text);
    else
        g_string_append_printf(self->markdown, "\n## %s\n", text);
}

void handout_paragraph(handout_t *self, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    if (self->page)
        page_paragraph(self->page, "%s", text);
    else
        g_string_append_printf(self->markdown, "\n%s\n", text);
}

void handout_table(handout_t *self, const char *columns, const json_t *rows)
{
    g_autofree char *table = self->page ? NULL : typeset_markdown(columns, rows);
    if (self->page)
        page_table(self->page, columns, rows);
    else
        g_string_append_printf(self->markdown, "\n%s", table);
}

void handout_quote(handout_t *self, const char *text)
{
    if (self->page) {
        g_autoptr(GString) markup =
            g_string_new("<p dir=\"auto\" style=\"white-space: pre-wrap\">");
        markup_append_text(markup, text);
        page_markup(self->page, g_string_append(markup, "</p>")->str);
        return;
    }
    /* Nothing in an indented block is markup. */
    g_autoptr(GString) unified = g_string_new(text);
    g_string_replace(unified, "\r\n", "\n", 0);
    g_auto(GStrv) lines = g_strsplit_set(unified->str, "\r\n", -1);
    g_string_append_c(self->markdown, '\n');
    for (char **line = lines; *line; line++)
        g_string_append_printf(self->markdown, "    %s\n", *line);
}

void handout_plot(handout_t *self, const plot_t *plot, const char *caption)
{
    if (self->page)
        page_plot(self->page, plot, caption);
}

char *handout_text(const handout_t *self)
{
    return self->page ? page_html(self->page) : g_strdup(self->markdown->str);
}
