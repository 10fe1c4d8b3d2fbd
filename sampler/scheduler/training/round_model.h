/* What scores any item as a finished round did. Immutable once made, and reference counted. */
#pragma once

#include "cartography/round/round.h"

#include <jansson.h>

typedef struct {
    int64_t round;
    json_t *options;
    round_spec_t spec; /* borrows from the options and the classes */
    strings_t *classes;
    space_t *space;
    char *vectors; /* an encoder, IMPORTED_VECTORS or NULL */
    fit_t *fit;
} round_model_t;

/* Takes `fit`, and copies the rest. */
round_model_t *round_model_new(int64_t round, json_t *options, const strings_t *classes,
                               const space_t *space, const char *vectors, fit_t *fit);
round_model_t *round_model_ref(round_model_t *self);
void round_model_destroy(round_model_t **self_p);
