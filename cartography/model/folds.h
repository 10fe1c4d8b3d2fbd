/* Splits for cross-validation. */
#pragma once

#include "cartography/learn/examples.h"

/* A group, such as the sentences of one paper, is never split. `groups` gives each example's, as
 * a small number. Where it is NULL, copies of a text form the groups. */

/* Groups from equal keys, numbered from 0 in order of first appearance. Caller frees. */
uint32_t *groups_from_keys(const strings_t *keys);
uint32_t *groups_from_fingerprints(const uint64_t *fingerprints, size_t n);
/* One more than the highest. */
size_t groups_count(const uint32_t *groups, size_t n);
/* Those of the n examples at `which`, or NULL where `groups` is. Caller frees. */
uint32_t *groups_select(const uint32_t *groups, const uint32_t *which, size_t n);

/* The examples of each group that has any. */
typedef struct {
    size_t n_groups;
    size_t *starts; /* n_groups + 1 offsets into examples */
    uint32_t *examples;
} members_t;

members_t *members_new(const uint32_t *groups, size_t n);
void members_destroy(members_t **self_p);

/* Each example's fold, from 0 to k - 1, with classes or scores spread as evenly as the groups
 * allow. No fold is empty. Fails with fewer than k groups. Caller frees. */
uint32_t *folds_assign(const examples_t *examples, const uint32_t *groups, uint32_t k,
                       uint64_t seed, err_t *err);

/* One fold held out from the rest. */
typedef struct {
    examples_t *train, *test;
    uint32_t *train_groups; /* NULL where `groups` was */
    uint32_t *held_out;     /* where each of `test` came from */
} split_t;

split_t *split_new(const examples_t *examples, const uint32_t *groups, const uint32_t *folds,
                   uint32_t fold);
void split_destroy(split_t **self_p);
/* Copies the test examples' outputs to their places among those of all examples. */
void split_scatter(const split_t *self, const float *outputs, float *all);
