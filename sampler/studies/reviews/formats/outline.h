/* Nests the flat headings that come out of a PDF, by their numbers. */
#pragma once

#include "sampler/studies/reviews/corpus/document.h"

/* What a heading numbered "2.1" belongs under, given the last heading so far (or the title). One
 * without a number belongs under the last that has one. */
static inline const node_t *outline_parent(const node_t *last, const char *number)
{
    for (; last->parent; last = last->parent) {
        const char *above = node_meta(last, "section");
        if (above && (!number || (g_str_has_prefix(number, above) && number[strlen(above)] == '.')))
            break;
    }
    return last;
}
