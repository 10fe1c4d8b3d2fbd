/* fastText's own model files. */
#pragma once

#include "workers/models/encoders/vector_stream.h"

#define FASTTEXT_MAGIC "\xba\x16\x4f\x2f"

/* Reads the input vectors from what follows the magic number. */
int fasttext_read(vector_stream_t *stream, word_vectors_t *table, err_t *err);
