/* What an assistance task learns from or is applied to: texts, each with a few measured traits. */
#pragma once

#include "cartography/learn/examples.h"
#include "sampler/studies/reviews/corpus/corpus.h"
#include "workers/models/encoders/encoder.h"

enum {
    CASES_MAX_TRAITS = 32
};

typedef struct {
    const char *paper, *text;
    const float *traits;
    const review_t
        *review;  /* set to embed its sentences, and not the text, which may be too long */
    float answer; /* a class's number or a normalized score; anything where unknown */
} case_t;

typedef struct {
    size_t n;
    strings_t *classes; /* none for scores */
    uint32_t n_traits;
    strings_t *papers, *texts;
    GArray *traits, *answers; /* of float: n x n_traits, and n */
    strings_t *pieces;        /* what an encoder reads */
    GArray *piece_counts;     /* of size_t, for each case; 0 stands for the text itself */
    rating_scale_t scale;     /* of scores */
} cases_t;

/* `classes` is NULL-terminated, or NULL for scores. */
cases_t *cases_new(const char *const *classes, uint32_t n_traits);
void cases_destroy(cases_t **self_p);
void cases_add(cases_t *self, case_t one);

/* With targets. `encoder` may be NULL, and `network` asks for the texts and no features. Where
 * *space is NULL, it is made from these texts and becomes the caller's. The traits take the last
 * sparse columns, so that a model needs nothing beyond an ordinary one. */
examples_t *cases_examples(const cases_t *self, const encoder_t *encoder, bool network,
                           const progress_t *progress, space_t **space, err_t *err);
