/* Reading one item's `width` model outputs. */
#pragma once

#include "cartography/learn/targets.h"

/* Softmax for classes, a sigmoid each for several labels, and a copy for a score.
 * `out` may be `outputs`. */
void outputs_activate(task_t task, const float *outputs, uint32_t width, float *out);

/* Bends a score into the range with tanh, leaving those near its middle as they are.
 * Returns the slope there. */
float outputs_squash(float *score, float lowest, float highest);

/* The first of the largest. */
uint32_t outputs_best(const float *outputs, uint32_t width);

/* The decision that the model is least sure of. */
typedef struct {
    /* Classes: the best and the second best. Several labels: twice the class nearest to its
     * threshold. Scores: 0. */
    uint32_t first, second;
    float margin; /* in logits, at least 0; always 0 for a score */
} contest_t;

contest_t outputs_contest(task_t task, const float *outputs, uint32_t width);
/* The contests' margins alone, for n items. */
void outputs_margins(task_t task, const float *outputs, size_t n, uint32_t width, float *margins);
