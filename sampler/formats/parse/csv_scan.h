/* Splits one row of delimited text into cells.
 *
 * libcsv has two modes, and each fails real files: the strict one refuses a 5" disk, and the other
 * lets an unclosed quote swallow the rows after it. */
#pragma once

#include "sampler/formats/parse/record.h"

typedef struct {
    char delimiter;   /* '\n' for a table of one column */
    char quote;       /* NUL where quotes are ordinary characters */
    bool backslashes; /* in quotes, one stands before a quote or a backslash */
    bool skip_spaces; /* after each delimiter */
} dialect_t;

typedef enum {
    CSV_ROW,
    CSV_INCOMPLETE, /* more text is needed */
    CSV_UNCLOSED_QUOTE,
    CSV_TEXT_AFTER_QUOTE,
    CSV_TOO_WIDE,
} csv_result_t;

/* On CSV_ROW, takes the row off `text` and adds its line breaks to `lines`. `last` says that
 * nothing follows `text`. Between tabs, quotes that do not enclose a cell are part of it. */
csv_result_t csv_scan(const dialect_t *dialect, span_t *text, bool last, record_t *cells,
                      size_t *lines);
