/* Reading one item's `width` model outputs. */
#pragma once

#include "cartography/learn/task.h"

/* Softmax for classes, a sigmoid each for several labels, and a copy for a score.
 * `out` may be `outputs`. */
static inline void outputs_activate(task_t task, const float *outputs, uint32_t width, float *out)
{
    task_type(task)->activate(outputs, width, out);
}

/* Bends a score into the range with tanh, leaving those near its middle as they are.
 * Returns the slope there. */
float outputs_squash(float *score, float lowest, float highest);

static inline contest_t outputs_contest(task_t task, const float *outputs, uint32_t width)
{
    return task_type(task)->contest(outputs, width);
}

/* The contests' margins alone, for n items. */
void outputs_margins(task_t task, const float *outputs, size_t n, uint32_t width, float *margins);
