/* Splits for cross-validation. */
#pragma once

#include "cartography/learn/examples.h"

/* A group, such as the sentences of one paper, is never split. `groups` gives each example's, as
 * a number below the count of examples. Where it is NULL, copies of a text form the groups. */

/* Groups from equal keys, numbered from 0 in order of first appearance. Caller frees. */
uint32_t *groups_from_keys(const strings_t *keys);
uint32_t *groups_from_fingerprints(const uint64_t *fingerprints, size_t n);
/* One more than the highest. */
size_t groups_count(const uint32_t *groups, size_t n);

/* Each example's fold, from 0 to k - 1, with classes or scores spread as evenly as the groups
 * allow. No fold is empty. Fails with fewer than k groups. Caller frees. */
uint32_t *folds_assign(const examples_t *examples, const uint32_t *groups, uint32_t k,
                       uint64_t seed, err_t *err);
