/* Classes of characters as Hugging Face's tokenizers see them. Their tables of categories are those
 * of Unicode 8, so a later character is an ordinary letter there, and the models learned it so. */
#pragma once

#include "cartography/base/base.h"

#include <unicode/uchar.h>

/* A few characters have changed their category since. */
static inline uint32_t character_category(gunichar c)
{
    switch (c) {
    case 0x166d:
    case 0x111c9:
        return U_GC_PO_MASK;
    case 0x1734:
        return U_GC_MN_MASK;
    case 0x1885:
    case 0x1886:
        return U_GC_LO_MASK;
    case 0xa9bd:
        return U_GC_MC_MASK;
    default:
        return U_GET_GC_MASK((UChar32)c);
    }
}

/* `categories` is a union of ICU's U_GC_*_MASK. */
static inline bool character_is(gunichar c, uint32_t categories)
{
    if (!(character_category(c) & categories))
        return false;
    UVersionInfo age;
    u_charAge((UChar32)c, age);
    return age[0] <= 8;
}

static inline bool character_is_space(gunichar c)
{
    return u_isUWhiteSpace((UChar32)c);
}

/* Past the white space at the start of valid UTF-8. */
static inline const char *skip_spaces(const char *start, const char *end)
{
    while (start < end && character_is_space(g_utf8_get_char(start)))
        start = g_utf8_next_char(start);
    return start;
}

/* Before the white space at its end. */
static inline const char *drop_spaces(const char *start, const char *end)
{
    while (end > start && character_is_space(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    return end;
}
