/* How far to follow other models' suggestions. An item's logits are a weighted sum of
 *
 * - those of the model that people's labels gave, here called the own model;
 * - each source's, and an offset for each class that the source names;
 * - those of a student, which learns the sources' labels from the texts. It carries them to texts
 *   that have none, and it doubts a suggestion that similar texts did not get.
 *
 * The weights are those under which people's labels are likeliest, given all of that. So they stay
 * sound where people were asked about the doubtful texts only, which a source's plain accuracy does
 * not. Immutable. */
#pragma once

#include "cartography/learn/examples.h"
#include "cartography/model/hints.h"

typedef struct advice advice_t;

/* Some items, all of it borrowed. */
typedef struct {
    const examples_t *examples;
    const hints_t *hints; /* or NULL */
    const float *own;     /* n x width logits of the own model; zeros where there is none */
} dossier_t;

/* `labeled` has targets, and its logits are held-out ones, or NaN. The order of `pool` is a random
 * one. NULL where no source has anything to tell. */
advice_t *advice_train(const dossier_t *labeled, const dossier_t *pool, uint64_t seed);
void advice_destroy(advice_t **self_p);

/* Whether anything shows yet that a source is more than noise. */
bool advice_is_credible(const advice_t *self);
/* n x width logits, which the caller frees. */
float *advice_apply(const advice_t *self, const dossier_t *items);

void advice_pack(const advice_t *self, GByteArray *out);
/* Fails unless it is safe to apply to such rows. */
advice_t *advice_unpack(unpack_t *in, task_t task, uint32_t width, const space_t *space);
