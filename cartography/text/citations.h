/* Entries of a list of references, in the usual styles. Their full stops end no sentence, and their
 * titles are not the writer's own words. Safe to call from any thread. */
#pragma once

#include "cartography/base/base.h"

enum {
    CITATION_MAX_BYTES = 700
};

/* All take valid UTF-8 on one line, and lengths and ends of at most CITATION_MAX_BYTES. */

/* The length of the entry that `text` starts with, or 0. `ends` are the n ascending places where
 * a sentence could end, and the result is one of them. */
size_t citation_length(const char *text, const size_t *ends, size_t n);
/* Whether an entry could start here, which is much quicker to tell. */
bool citation_may_start(const char *text, size_t length);
/* Whether the whole text is an entry, or a piece of one such as its authors or its venue. */
bool citation_is(const char *text);
