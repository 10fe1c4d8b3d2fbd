/* Files of word vectors, gzipped or not, told apart by their content:
 *
 *     GloVe                  lines of a word and its numbers
 *     word2vec and .vec      the same, after a line with the counts of words and numbers
 *     binary word2vec        that line, then each word, a blank and raw float32s
 *     fastText's .bin        a whole model, with vectors for character n-grams
 */
#pragma once

#include "cartography/encoder/word_vectors.h"

/* Errors name the line, but not the file. `progress` may be NULL. */
word_vectors_t *word_file_read(const char *path, const progress_t *progress, err_t *err);
