/* What items are labeled with, and what a model's outputs mean for each kind of label. */
#pragma once

#include "cartography/base/pack.h"

typedef enum {
    TASK_CLASSIFY,   /* outputs are softmax logits */
    TASK_MULTILABEL, /* outputs are one logit for each class */
    TASK_REGRESS,    /* the one output is the score */
} task_t;

enum {
    TARGETS_MAX_WIDTH = 4096
};

typedef struct {
    task_t task;
    size_t n;
    uint32_t width;    /* outputs of a model: the number of classes, or 1 for scores */
    uint32_t *classes; /* n, for TASK_CLASSIFY. Number classes in the byte order of their names. */
    float *values;     /* otherwise n x width: 0 or 1 for each class, or the score */
} targets_t;

/* All zero, for the caller to fill. */
targets_t *targets_new(task_t task, size_t n, uint32_t width);
targets_t *targets_copy(const targets_t *self);
void targets_destroy(targets_t **self_p);
targets_t *targets_select(const targets_t *self, const uint32_t *which, size_t n);
/* Whether at least two items have different targets. */
bool targets_vary(const targets_t *self);
/* A finite weight for each class that makes up for its rarity, or NULL for scores. Caller frees. */
float *targets_balance(const targets_t *self);
/* The mean and the population standard deviation of scores. The latter is 1 where they are equal.
 */
void targets_spread(const targets_t *self, double *mean, double *deviation);
void targets_range(const targets_t *self, float *lowest, float *highest);

/* u32 task, count and width, then the u32 classes or the f32 values. */
void targets_pack(const targets_t *self, GByteArray *out);
targets_t *targets_unpack(unpack_t *in);

/* "classify", "multilabel" or "regress". Parsing gives TASK_CLASSIFY for any other name. */
#define TASK_CHOICES "classify|multilabel|regress"
const char *task_name(task_t task);
task_t task_parse(const char *name);
