/* The made-up papers and reviews in files/. */
#pragma once

#include "tests/support/run.h"

/* Copies them into the test's scratch folder. */
static inline void copy_files(void)
{
    run_ok("cp -r '%s'/. .", source_path("tests/unit/reviews/files"));
}

/* One key of every row, joined by "|". */
static inline const char *column(const json_t *rows, const char *key)
{
    GString *joined = g_string_new("");
    for (size_t i = 0; i < json_array_size(rows); i++)
        g_string_append_printf(joined, "%s%s", i ? "|" : "", row_string(rows, i, key));
    return test_keep(g_string_free(joined, false));
}

static inline void assert_refused(run_t result, int status, const char *reason)
{
    assert_contains(result.err, reason);
    ck_assert_int_eq(result.status, status);
}
