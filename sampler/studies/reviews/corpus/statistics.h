/* What NLPeer's section 4 says of a corpus. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/studies/reviews/corpus/corpus.h"

typedef struct {
    size_t papers, versions, reviews, review_tokens;
    size_t decided, accepted;
    /* Samples, as arrays of double. A paper's sentences are those of its draft, if in full text. */
    GArray *reviews_per_paper, *sentences_per_paper, *sentences_per_review;
    GArray *scores; /* normalized */
    /* The commonest tenth of the stems, without function words and numbers. */
    GHashTable *review_vocabulary, *abstract_vocabulary;
} corpus_statistics_t;

corpus_statistics_t *corpus_statistics_new(const review_corpus_t *corpus);
void corpus_statistics_destroy(corpus_statistics_t **self_p);

/* Jaccard's index of two vocabularies. NaN if one is empty. */
double vocabulary_overlap(GHashTable *a, GHashTable *b);
