/* Makes up a text's vector from its n-grams, as far as one labeler cares about it. Its models are
 * linear, so they read a vector only along a few directions, and a student learns just those.
 * Immutable. */
#pragma once

#include "cartography/model/labeler.h"

typedef struct imputer imputer_t;

/* Learns from some texts' n-grams and their true vectors. */
imputer_t *imputer_new(const labeler_t *labeler, const rows_t *ngrams, const vectors_t *vectors);
void imputer_destroy(imputer_t **self_p);

vectors_t *imputer_apply(const imputer_t *self, const rows_t *ngrams);
