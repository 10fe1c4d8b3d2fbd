/* For tests that reach the default model of harshness. */
#pragma once

#include "tests/support/test.h"

#include <stdlib.h>

/* Puts the caches in the test's scratch folder, and the usual encoder out of reach. */
static inline void work_offline(void)
{
    setenv("XDG_CACHE_HOME", test_keep(g_canonicalize_filename("cache", NULL)), true);
    setenv("HF_HUB_CACHE", test_keep(g_canonicalize_filename("cache/hub", NULL)), true);
    setenv("HF_HUB_OFFLINE", "1", true);
}
