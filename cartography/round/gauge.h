/* What a round says about whether to go on: how accurate its model is, and what the model predicts
 * for a stop set that stays the same from round to round (Bloodgood and Vijay-Shanker 2009). */
#pragma once

#include "cartography/learn/examples.h"
#include "cartography/learn/linear.h"

enum {
    GAUGE_ROWS = 1000,
    GAUGE_SEED = 1, /* draws the stop set, whatever the round's seed is */
};

typedef struct {
    uint64_t draw;
    uint32_t answer; /* a hash of the predicted classes' names; 0 for a score */
    float score;
} reading_t;

/* All zero is an empty gauge. */
typedef struct {
    float accuracy; /* cross-validated on the labels, as the data map counts an item right */
    bool by_place;  /* stored by an earlier release, whose answers number the classes */
    size_t n;
    reading_t *readings; /* in order of draw */
} gauge_t;

void gauge_clear(gauge_t *self);
/* `labeled` has at least two items. */
float gauge_accuracy(const examples_t *labeled, uint32_t epochs, uint64_t seed);
/* `stop_set` is in order of draw. `model` may be NULL where it has no rows. `classes` names the
 * model's outputs, whose places shift when a class gets its first label. */
gauge_t gauge_read(const linear_t *model, task_t task, const strings_t *classes,
                   const examples_t *stop_set);
/* Keeps the first `most` readings of both. */
void gauge_merge(gauge_t *self, const gauge_t *other, size_t most);

/* How alike two rounds' predictions are on the rows that both read: Cohen's kappa, or Pearson's
 * correlation for scores. 1 where none changed. NaN where they share too few rows, or name their
 * classes in different ways. */
double gauge_stability(const gauge_t *before, const gauge_t *now, task_t task);
/* False where every row gets the same prediction. Such a model is stable and has learned nothing.
 */
bool gauge_varies(const gauge_t *self, task_t task);

void gauge_pack(const gauge_t *self, GByteArray *out);
/* Empty once `in` has failed. */
gauge_t gauge_unpack(unpack_t *in);
