/* A datasheet: what a finished data set holds, how it was made, and what is known of its quality.
 */
#pragma once

#include "sampler/transfer/complete.h"

/* One self-contained HTML or Markdown file. */
int datasheet_write(const transfer_t *transfer, const finished_set_t *set, bool as_markdown,
                    FILE *out, err_t *err);
