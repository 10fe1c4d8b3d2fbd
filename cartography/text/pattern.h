/* Regular expressions of our own, compiled on first use. */
#pragma once

#include "cartography/base/base.h"

/* `cache` is a static variable. Safe from any thread. */
static inline const GRegex *pattern_cached(GRegex **cache, const char *pattern)
{
    if (g_once_init_enter(cache))
        g_once_init_leave(cache, g_regex_new(pattern, 0, 0, NULL));
    return *cache;
}

/* Whether the first `length` bytes of `text`, which are valid UTF-8, hold a match. */
static inline bool pattern_found(GRegex **cache, const char *pattern, const char *text,
                                 size_t length)
{
    return g_regex_match_full(pattern_cached(cache, pattern), text, (gssize)length, 0, 0, NULL,
                              NULL);
}
