/* How items are to be written. */
#pragma once

#include "cartography/base/strings.h"

typedef struct {
    const char *format;       /* one of WRITER_FORMATS; NULL is jsonl */
    bool scores;              /* labels are numbers, and not class names */
    const strings_t *classes; /* may be NULL; the choices that an annotation tool should offer */
    bool sparse_pairs;        /* as in items_t, from which writer_add_items also takes it */
    bool several;             /* an item may have several classes */
    bool always_lists;        /* in JSON, so that the column has one type: also for one class */
} write_options_t;
