/* Splits prose into sentences: Unicode's rules, plus wrapped lines, lists, initials, lists of
 * references and the abbreviations of scientific English. Safe to call from any thread. */
#pragma once

#include "cartography/base/base.h"

enum {
    SENTENCES_MAX_BYTES = 16 << 20
};

/* Byte offsets into the text, without the space around the sentence. */
typedef struct {
    size_t start, end;
} sentence_t;

/* An array of sentence_t, in order. Together they hold every character that is not a space.
 * Fails for text that is not UTF-8 or is longer than SENTENCES_MAX_BYTES. Caller unrefs. */
GArray *sentences_split(const char *text, size_t length, err_t *err);

/* The sentence on one line, each run of spaces and line breaks as one space. Caller frees. */
char *sentence_text(const char *text, sentence_t sentence);
