/* Texts as the PyTorch worker's jobs take them: a frame of items, and one of word vectors. */
#pragma once

#include "proto/message.h"
#include "workers/models/encoders/encoder.h"

/* The two frames for the texts of `first`, then those of `second`, which may be NULL.
 * Without `words`, an item is its text and there are no vectors. With it, an item is a list of
 * rows in the table of vectors, whose row 0 is zero. Caller unrefs. */
GPtrArray *inputs_from_texts(const strings_t *first, const strings_t *second,
                             const encoder_t *words, err_t *err);
