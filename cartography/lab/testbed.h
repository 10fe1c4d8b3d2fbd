/* A labeled data set on which annotation is simulated. Immutable, so trials may share it. */
#pragma once

#include "cartography/learn/examples.h"

/* Owns its parts. */
typedef struct {
    strings_t *texts;
    vectors_t *vectors; /* or NULL */
    /* For the first texts. In a pool, any that follow are off topic: they have no right label. */
    targets_t *targets;
} split_t;

void split_clear(split_t *self);

typedef struct {
    strings_t *classes; /* none for scores */
    split_t train, test;
    sparse_kind_t sparse;
    pool_t *pool;         /* the features of `train` */
    examples_t *held_out; /* those of `test`, in the pool's space */
    vectors_t *names;     /* of the classes, or NULL. Owned; the caller may set it. */
} testbed_t;

/* Takes `classes` and the splits' parts. The train texts have distinct fingerprints. */
testbed_t *testbed_new(strings_t *classes, split_t train, split_t test, sparse_kind_t sparse);
void testbed_destroy(testbed_t **self_p);

/* Texts, vectors and labels, and last any names. Unpacking computes the features again. */
void testbed_pack(const testbed_t *self, GByteArray *out);
testbed_t *testbed_unpack(unpack_t *in);

/* The caller frees each of these. */

/* How many of the pool's items have each class. */
size_t *testbed_count_classes(const testbed_t *self);
/* For each class, whether it has under half of an even share of the pool's labels. Where `target`
 * names a class, that one alone counts. */
bool *testbed_rare_classes(const testbed_t *self, const char *target);
/* For each row of the pool, whether it has such a class. Sets `*n` to how many do. */
bool *testbed_rare_rows(const testbed_t *self, const char *target, size_t *n);
