/* One linear model of classes from labels, class names and an unlabeled pool, any of which may be
 * missing. Its outputs are calibrated logits.
 *
 * 1. Two teachers: support vector machines on the labels, and the model of names.h.
 * 2. Together they guess the pool's classes. From labels and guesses, three students learn each
 *    class's centroid, its terms and its size.
 * 3. The model is a weighted sum of all five.
 *
 * Both times the weights come from labels that were held out, so whatever does not help, such as
 * a useless name, weighs nothing. */
#pragma once

#include "cartography/learn/examples.h"
#include "cartography/learn/linear.h"

enum {
    BLEND_POOL_ROWS = 10000 /* it samples this many from a larger pool */
};

/* Borrows its parts. */
typedef struct {
    const examples_t *labeled; /* with targets; sparse values are not negative */
    const examples_t *pool;    /* or NULL */
    /* The share of the texts to be predicted that are not in `pool`. The model is surer of texts
     * that it has met, and is calibrated for this mixture. */
    float beyond_pool;
    const vectors_t *names; /* one for each class, all zero where it has no name; or NULL */
    const uint32_t *folds;  /* each labeled example's, below n_folds */
    uint32_t n_folds;       /* 0 where there are too few examples to hold any out */
    bool balanced;          /* as if all classes were equally common */
    uint64_t seed;
} blend_plan_t;

typedef struct {
    linear_t *model;
    targets_t *tested; /* the labels that were held out: all, or some thousands */
    float *held_out;   /* their outputs */
    uint32_t *rows;    /* their places among the labeled examples */
} blend_t;

/* Uses all cores. */
blend_t *blend_train(const blend_plan_t *plan);
void blend_destroy(blend_t **self_p);
