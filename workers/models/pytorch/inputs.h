/* Texts as the PyTorch worker's jobs take them. */
#pragma once

#include "cartography/base/strings.h"

/* The frame of items for the texts of `first`, then those of `second`, which may be NULL.
 * Without `words`, an item is its text. With it, an item is a list of places in `words`, which
 * starts empty and gets "" and then each word once. Caller unrefs. */
GBytes *inputs_from_texts(const strings_t *first, const strings_t *second, strings_t *words);
