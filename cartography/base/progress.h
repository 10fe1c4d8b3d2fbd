/* How long work reports to whoever started it. */
#pragma once

#include "cartography/base/base.h"

typedef struct {
    /* Called on the thread that started the work (lane 0). `total` is 0 where it is unknown. */
    void (*report)(void *context, const char *stage, size_t done, size_t total);
    void *context;
} progress_t;

/* `self` may be NULL. */
static inline void progress_report(const progress_t *self, const char *stage, size_t done,
                                   size_t total)
{
    if (self)
        self->report(self->context, stage, done, total);
}
