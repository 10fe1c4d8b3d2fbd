/* What items are labeled with, as numbers. task.h describes each kind of label. */
#pragma once

#include "cartography/base/pack.h"

typedef enum {
    TASK_CLASSIFY,
    TASK_MULTILABEL,
    TASK_REGRESS,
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
/* Of the same task and width. */
bool targets_equal(const targets_t *self, size_t i, const targets_t *other, size_t j);
/* `width` sums over the n items at `which`. Caller frees. */
float *targets_total(const targets_t *self, const uint32_t *which, size_t n);
/* The mean and the population standard deviation of scores. The latter is 1 where they are equal.
 */
void targets_spread(const targets_t *self, double *mean, double *deviation);
void targets_range(const targets_t *self, float *lowest, float *highest);

/* u32 task, count and width, then the u32 classes or the f32 values. */
void targets_pack(const targets_t *self, GByteArray *out);
targets_t *targets_unpack(unpack_t *in);

/* Item i's target in column c: 0 or 1 for a class, or the score. */
static inline float targets_value(const targets_t *self, size_t i, size_t c)
{
    return self->classes ? (float)(self->classes[i] == c) : self->values[i * self->width + c];
}

/* Adds `weight` times item i's target to `width` sums. */
static inline void targets_add_to(const targets_t *self, size_t i, float weight, float *sums)
{
    if (self->classes)
        sums[self->classes[i]] += weight;
    else
        for (size_t c = 0; c < self->width; c++)
            sums[c] += weight * self->values[i * self->width + c];
}
