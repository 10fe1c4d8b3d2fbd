/* What scores any item as a finished round did. Immutable, and reference counted. */
#pragma once

#include "sampler/scheduler/training/fitting.h"

typedef struct {
    int64_t round;
    json_t *options;
    round_spec_t spec; /* borrows from the options and the classes */
    strings_t *classes;
    space_t *space;
    char *vectors; /* an encoder, IMPORTED_VECTORS or NULL */
    fit_t *fit;
} round_model_t;

/* Takes `fit`, copies what it needs of the fitting, and is remembered in the pool's notes. */
round_model_t *round_model_new(int64_t round, const fitting_t *fitting, fit_t *fit);
/* The one that the notes have for this round, or NULL. */
round_model_t *round_model_recall(pool_notes_t *notes, int64_t round);
void round_model_destroy(round_model_t **self_p);
