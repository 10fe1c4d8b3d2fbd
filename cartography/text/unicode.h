/* Case folding through ICU. */
#pragma once

#include "cartography/base/base.h"

typedef enum {
    FOLD_CANONICAL,  /* NFC, then case: "x²" stays apart from "x2" */
    FOLD_COMPATIBLE, /* NFKC_Casefold, which also drops invisible characters */
} fold_kind_t;

/* Replaces `out` with the folded text, in UTF-8. Bad bytes become U+FFFD. */
void unicode_fold(const char *text, size_t length, fold_kind_t kind, GString *out);
