/* How long work reports to whoever started it. */
#pragma once

#include "cartography/base/strings.h"

typedef struct {
    /* Called on the thread that started the work (lane 0). `total` is 0 where it is unknown. */
    void (*report)(void *context, const char *stage, size_t done, size_t total);
    void *context;
    /* Something that the user should be told. One thread at a time. May be NULL. */
    void (*note)(void *context, const char *text);
} progress_t;

/* `self` may be NULL, here and below. */
void progress_note(const progress_t *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void progress_notes(const progress_t *self, const strings_t *notes);

static inline void progress_report(const progress_t *self, const char *stage, size_t done,
                                   size_t total)
{
    if (self && self->report)
        self->report(self->context, stage, done, total);
}
