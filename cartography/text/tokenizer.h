/* Splits folded text into tokens: runs of letters, digits and marks, and every other visible
 * character on its own. Scripts written without spaces are split by ICU's dictionaries.
 * One thread at a time may use a tokenizer. */
#pragma once

#include "cartography/kernels/kernels.h"

typedef struct {
    /* The last text's tokens: token i is folded->str from starts[i] to ends[i]. */
    size_t n;
    uint32_t *starts, *ends;
    GString *folded;

    size_t capacity;
    ascii_block_t *blocks;
    struct UBreakIterator *words;
} tokenizer_t;

tokenizer_t *tokenizer_new(void);
void tokenizer_destroy(tokenizer_t **self_p);

void tokenizer_split(tokenizer_t *self, const char *text, size_t length);
/* The same tokens, without the fast path for ASCII. */
void tokenizer_split_unicode(tokenizer_t *self, const char *text, size_t length);
