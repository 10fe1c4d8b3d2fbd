/* What can be decided only once all of a corpus's reviews are read: which fields are fixed
 * choices, which is the overall score, and what the user must be told was left out. */
#pragma once

#include "sampler/studies/reviews/formats/readers.h"

/* `found` holds the readers' versions, and `name` is the corpus's, for the notes. */
int reviews_settle(GPtrArray *found, const char *name, const corpus_options_t *options,
                   strings_t *notes, err_t *err);
