#include "sampler/report/markup.h"

static bool xml_allows(gunichar c)
{
    return c < 0x20 ? c == '\t' || c == '\n' || c == '\r' : c != 0xfffe && c != 0xffff;
}

void markup_append_text(GString *out, const char *text)
{
    g_autoptr(GString) allowed = g_string_new(NULL);
    for (const char *p = text; *p; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        g_string_append_unichar(allowed, xml_allows(c) ? c : 0xfffd);
    }
    g_autofree char *escaped = g_markup_escape_text(allowed->str, (gssize)allowed->len);
    g_string_append(out, escaped);
}

char *markup_shorten(const char *text, size_t limit)
{
    const char *end = text;
    for (size_t i = 0; i < limit && *end; i++)
        end = g_utf8_next_char(end);
    return g_strdup_printf("%.*s%s", (int)(end - text), text, *end ? "…" : "");
}
