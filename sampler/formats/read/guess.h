/* What the values say about columns whose names do not settle their roles. */
#pragma once

#include "sampler/formats/read/columns.h"

/* The only column that could be the text, or NULL. */
column_t *guess_text(const columns_t *self);
/* Whether `text` seems to be a column of labels, of which the first passes for a text's name. */
bool guess_header_is_an_item(const columns_t *self, const column_t *text);
/* Whether the user should hear which column was taken as the text. */
bool guess_text_is_doubtful(const columns_t *self);

/* Words for the user on the metadata that looks like labels, and the option that takes it; or NULL.
 * With `by_name`, only a usual name of labels counts. Caller frees. */
char *guess_labels(const columns_t *self, bool by_name);
