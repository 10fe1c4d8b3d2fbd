#include "cartography/names/phrase.h"

char *class_phrase(const char *name, const char *description)
{
    GString *phrase = g_string_new(NULL);
    gunichar before = ' ';
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        gunichar letter = *at == '_' ? ' ' : g_utf8_get_char(at);
        if (g_unichar_islower(before) && g_unichar_isupper(letter))
            g_string_append_c(phrase, ' ');
        if (letter != ' ' || before != ' ')
            g_string_append_unichar(phrase, letter);
        before = letter;
    }
    if (description && *description)
        g_string_append_printf(phrase, ": %s", description);
    return g_string_free(phrase, false);
}
