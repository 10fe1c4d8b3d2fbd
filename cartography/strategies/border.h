/* CAL's g: a classifier that tells hard items from the rest by their training dynamics alone. */
#pragma once

#include "cartography/strategies/strategy.h"

/* Writes g's decision value for each item of the head; 0 is the border, and above it is hard.
 * Where g has only one class to learn from, writes zeros and sets `*degenerate` to a static
 * phrase that says so. */
int border_decide(const selection_t *selection, float *decisions, const char **degenerate,
                  err_t *err);
