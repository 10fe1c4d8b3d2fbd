/* A costly model's outputs for many texts, at little more than the cost of n-grams. The model, here
 * the teacher, labels a sample. A student learns from that, and hands on the texts that it is least
 * sure of, in waves, learning from each. It answers for the rest. */
#pragma once

#include "cartography/features/pool.h"
#include "cartography/learn/targets.h"

typedef struct {
    task_t task;
    uint32_t width;
    /* n x width outputs for some rows of the pool, which the caller frees; or NULL. */
    float *(*ask)(void *context, const uint32_t *rows, size_t n, err_t *err);
    void *context;
} teacher_t;

/* How many of n different texts a teacher gets to read. The share falls as the pool grows. */
size_t cascade_budget(size_t n);

typedef struct cascade cascade_t;

/* Borrows the pool, which is finished and has n-grams alone. The result depends on its texts, and
 * not on their order. */
cascade_t *cascade_new(const pool_t *pool, const teacher_t *teacher, err_t *err);
void cascade_destroy(cascade_t **self_p);

/* The outputs for the rows of one shard. Caller frees. */
float *cascade_outputs(const cascade_t *self, size_t shard);

typedef struct {
    size_t n_different, n_asked; /* texts */
    /* On a random few of those that were left to the student, or NaN where none were: the share
     * that get the teacher's label, or the root mean square difference from its scores. */
    double fidelity;
} cascade_account_t;

cascade_account_t cascade_account(const cascade_t *self);
