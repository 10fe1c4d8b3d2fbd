/* Finds a draft's published revision by title and abstract, as NLPeer's appendix A.1 does. */
#pragma once

#include "sampler/studies/reviews/corpus/corpus.h"

enum {
    REVISION_CANDIDATES = 5
};

typedef struct {
    const version_t *version; /* NULL where there are fewer candidates */
    double bleu;              /* sentence BLEU-4 without smoothing, with the draft as reference */
    bool exact;               /* the same words, whatever their case and punctuation */
} revision_match_t;

typedef struct revision_index revision_index_t;

/* Over the last version of each paper. Borrows the corpus. */
revision_index_t *revision_index_new(const review_corpus_t *published);
void revision_index_destroy(revision_index_t **self_p);

/* The best candidates first. Those that share no run of four words are left out, unless exact. */
void revision_index_match(const revision_index_t *self, const version_t *draft,
                          revision_match_t best[REVISION_CANDIDATES]);
