/* Items as a learner sees them. */
#pragma once

#include "cartography/features/pool.h"
#include "cartography/learn/task.h"

/* Owns its parts, which all have rows->n entries. */
typedef struct {
    rows_t *rows;
    uint64_t *fingerprints;
    targets_t *targets; /* NULL for unlabeled items */
    strings_t *texts;   /* NULL unless a learner reads texts; the caller sets it */
} examples_t;

/* Featurizes texts in a given space, on all cores. `vectors` is NULL unless the space has a dense
 * part. Takes `targets`, which may be NULL. */
examples_t *examples_from_texts(const space_t *space, const strings_t *texts,
                                const vectors_t *vectors, targets_t *targets);
/* The pool's n rows at `which`, or its first n where that is NULL. Takes `targets`. */
examples_t *examples_from_pool(const pool_t *pool, const uint32_t *which, size_t n,
                               targets_t *targets);
examples_t *examples_select(const examples_t *self, const uint32_t *which, size_t n);
/* Adds `other`, of the same space. The result has no targets, and texts only if both had. */
void examples_append(examples_t *self, const examples_t *other);
void examples_destroy(examples_t **self_p);

/* Indices in order of fingerprint: an order that does not depend on how the items arrived. */
uint32_t *examples_order(const examples_t *self);

void examples_pack(const examples_t *self, GByteArray *out);
examples_t *examples_unpack(unpack_t *in);
