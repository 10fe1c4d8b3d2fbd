/* How far to trust each of several models: the weights under which the sum of their held-out logits
 * makes the labels likeliest. With one model, this is temperature scaling. */
#pragma once

#include "cartography/learn/targets.h"

enum {
    TRUST_MAX_MODELS = 6
};

typedef struct {
    const float *logits;  /* targets->n x width, each from a model that lacked the item's label */
    double usual, spread; /* the weight before any label, and how far it may be off */
    bool any_sign;        /* otherwise a model is at worst ignored */
} witness_t;

/* For classes or several labels. */
void trust_weigh(const targets_t *targets, const witness_t *witnesses, size_t n, float *weights);
/* Writes the weighted sum of `size` logits from `first` on. */
void trust_sum(const witness_t *witnesses, size_t n, const float *weights, size_t first,
               size_t size, float *out);
