/* Tells a writer's own sentences from the rest of a text, which has no tone to judge. */
#pragma once

#include "cartography/base/base.h"

typedef enum {
    PROSE_SENTENCE,
    PROSE_CITATION, /* an entry of a list of references, or a piece of one */
    PROSE_FORMULA,  /* mathematics or code, with hardly a word around it */
    PROSE_FRAGMENT, /* a heading, a greeting, "Page 3", a quotation or a typo's correction */
} prose_kind_t;

/* Of one sentence of sentences_split, on one line. Safe to call from any thread. */
prose_kind_t prose_kind(const char *sentence);
const char *prose_kind_name(prose_kind_t kind);
