#include "cartography/base/progress.h"

void progress_note(const progress_t *self, const char *format, ...)
{
    if (!self || !self->note)
        return;
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    self->note(self->context, text);
}

void progress_notes(const progress_t *self, const strings_t *notes)
{
    for (size_t i = 0; i < notes->n; i++)
        progress_note(self, "%s", strings_get(notes, i));
}
