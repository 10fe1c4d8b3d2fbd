/* A peer-review corpus, after NLPeer (Dycke, Kuznetsov and Gurevych 2023): papers, their versions
 * and the reviews of each. */
#pragma once

#include "sampler/studies/reviews/corpus/version.h"

/* The overall scores that a review form offers. All zero where there are none. */
typedef struct {
    double low, high, step;
} rating_scale_t;

/* From 0 to 1. */
double rating_normalize(rating_scale_t scale, double score);
/* How many scores there are to choose from. */
uint32_t rating_count(rating_scale_t scale);
/* Which of them a normalized score stands for, when each owns an equal part of the range. */
uint32_t rating_class(rating_scale_t scale, double normalized);

typedef struct {
    char *name;
    GPtrArray *versions; /* a paper's follow each other, from its first */
    rating_scale_t scale;
    bool editors_decide; /* its verdicts, if any, are not F1000's and only recommend */
} review_corpus_t;

/* Takes the versions out of `found`, in which one may occur several times, and completes them. */
review_corpus_t *review_corpus_new(const char *name, GPtrArray *found, err_t *err);
void review_corpus_destroy(review_corpus_t **self_p);

static inline version_t *review_corpus_get(const review_corpus_t *self, size_t i)
{
    return self->versions->pdata[i];
}

/* Whether version i is its paper's first: the draft. */
bool review_corpus_is_draft(const review_corpus_t *self, size_t i);
/* Where the next paper starts, from any version of this one. */
size_t review_corpus_next_paper(const review_corpus_t *self, size_t i);
/* What became of the paper whose draft is version i. F1000 takes no decision, so there a draft
 * counts as accepted when all its reviews approve. */
decision_t review_corpus_decision(const review_corpus_t *self, size_t i);

/* Replaces the scale that the scores suggested. Fails if one lies outside it. */
int review_corpus_set_range(review_corpus_t *self, double low, double high, err_t *err);
