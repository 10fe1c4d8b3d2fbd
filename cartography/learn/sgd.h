/* The built-in learner: a linear model trained from zero by stochastic gradient descent, with
 * softmax, logistic or smooth L1 loss. An item's outputs are recorded before its own update. */
#pragma once

#include "cartography/learn/learner.h"

/* Cannot fail. */
outcome_t *sgd_teach(const lesson_t *lesson);

extern const learner_t sgd_learner;
