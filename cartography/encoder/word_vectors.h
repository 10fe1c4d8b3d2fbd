/* A table of word vectors. A text's vector is the mean of those of its known words. */
#pragma once

#include "cartography/base/progress.h"
#include "cartography/base/strings.h"

/* Owns its fields. Threads may share one once it is indexed. */
typedef struct {
    size_t dimension;
    strings_t *words;
    float *rows; /* one for each word, then one for each bucket */
    /* A fastText model also hashes each word's character n-grams into buckets. */
    size_t n_buckets, shortest_ngram, longest_ngram;
    GHashTable *index;
} word_vectors_t;

word_vectors_t *word_vectors_new(void);
void word_vectors_destroy(word_vectors_t **self_p);
/* Call once, after the last word is added. Of a repeated word, the first row counts. */
void word_vectors_index(word_vectors_t *self);

/* Writes texts->n rows, using all cores. */
void word_vectors_embed(const word_vectors_t *self, const strings_t *texts, float *out,
                        const progress_t *progress);
