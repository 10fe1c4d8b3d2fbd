/* Whether two ways of sorting the same items into kinds have anything to do with each other. */
#pragma once

#include "cartography/base/base.h"

/* A permutation test at the level 0.005, of how many pairs of items are alike in both. The kinds
 * need not correspond, and any numbers may stand for them. */
bool kinds_are_associated(const uint32_t *first, const uint32_t *second, size_t n);
