/* A BERT with seeded random weights, small enough to make in every test. */
#pragma once

#include "tests/support/test.h"

enum {
    TINY_MODEL_WIDTH = 48,
    TINY_MODEL_MAX_TOKENS = 150,
};

/* Writes it as a sentence-transformers folder, and returns `folder`. It lowers case, knows the
 * letters a to z, and pools by the mean to unit length. */
const char *tiny_model_write(const char *folder, uint64_t seed);
/* Replaces the first `old` in a file by `new`, and fails the test if there is none. */
void tiny_model_edit(const char *path, const char *old, const char *new);
