/* Counts of words from short lists. A few hundred reviews are too few to learn such lists from. */
#pragma once

#include "cartography/base/strings.h"

/* Whether the list, such as " not never lack* ", has a word of words_of. "*" is any ending. */
bool cue_matches(const char *list, const char *word);
size_t cue_count(const char *list, const strings_t *words);
