/* A linear model of n-grams that imitates a costlier one: a ridge regression on its outputs. */
#pragma once

#include "cartography/learn/linear.h"

/* `rows` are sparse, of unit length or blank, and `outputs` has `width` values for each. Their
 * order matters, so give them in one that does not depend on how they arrived. */
linear_t *student_train(const rows_t *rows, const float *outputs, uint32_t width);
