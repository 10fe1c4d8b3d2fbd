/* A model's vocabulary, and the two ways of cutting a word into its pieces. */
#pragma once

#include "cartography/base/strings.h"

/* Threads may share one. */
typedef struct subwords subwords_t;

/* Both take over `pieces`, in which a piece's id is its place. `unknown` is one of the ids. */

/* The longest piece first. Later pieces carry `prefix`, and a word of more than `longest_word`
 * characters is unknown. */
subwords_t *subwords_new_wordpiece(strings_t *pieces, uint32_t unknown, const char *prefix,
                                   size_t longest_word);
/* The pieces with the highest total score. Takes over `scores`, one for each piece. */
subwords_t *subwords_new_unigram(strings_t *pieces, uint32_t unknown, double *scores);
void subwords_destroy(subwords_t **self_p);
size_t subwords_count(const subwords_t *self);

/* Appends the word's uint32_t ids. The word is valid UTF-8. */
void subwords_cut(const subwords_t *self, const char *word, size_t length, GArray *ids);
