/* The words of a text, for comparing texts. */
#pragma once

#include "cartography/base/strings.h"

/* Its runs of letters and digits, case-folded: the library's tokens without the punctuation. */
strings_t *words_of(const char *text);
/* All of the library's tokens. */
size_t words_count_tokens(const char *text);
/* Whether a word of words_of is one of English's commonest function words. */
bool word_is_common(const char *word);
