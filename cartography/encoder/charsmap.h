/* SentencePiece's precompiled normalization rules: a double-array trie of what to replace,
 * followed by the replacements. */
#pragma once

#include "cartography/base/base.h"

typedef struct charsmap charsmap_t;

/* Copies bytes that need not be trusted. */
charsmap_t *charsmap_new(const void *bytes, size_t size, err_t *err);
void charsmap_destroy(charsmap_t **self_p);
/* Appends the normal form of `text`. Both are valid UTF-8. */
void charsmap_apply(const charsmap_t *self, const GString *text, GString *out);
