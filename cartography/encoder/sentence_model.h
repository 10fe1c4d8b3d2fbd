/* Texts to vectors through a tokenizer, a transformer and pooling. */
#pragma once

#include "cartography/base/progress.h"
#include "cartography/encoder/tokenizer.h"
#include "cartography/encoder/transformer.h"

typedef enum {
    POOLING_MEAN,
    POOLING_FIRST,
    POOLING_MAX,
    POOLING_SUM_OVER_ROOT, /* the sum, divided by the square root of the length */
} pooling_t;

typedef struct {
    model_tokenizer_t *tokenizer;
    transformer_t *transformer;
    GBytes *weights;   /* what the transformer borrows from */
    size_t max_tokens; /* with the marks at both ends */
    pooling_t pooling;
    bool unit_length;
} sentence_model_t;

void sentence_model_destroy(sentence_model_t **self_p);

/* Writes texts->n rows of the transformer's width, using all cores. Threads may share `self`. */
void sentence_model_embed(const sentence_model_t *self, const strings_t *texts, float *out,
                          const progress_t *progress);
