/* Lets a project's model label a large pool of which the encoder reads only the model's sample and
 * the texts that stay in doubt. The others get vectors that are made up from their n-grams. Which
 * way a text goes follows from the model and the pool, never from what happens to be embedded.
 * Immutable. Everything here blocks. */
#pragma once

#include "sampler/scheduler/training/project_model.h"

typedef struct understudy understudy_t;

/* Leaves `*self_p` NULL where the view is not partial, or the model cannot decide. Borrows the
 * model. The view is the one that it was trained in. */
int understudy_new(const project_model_t *model, const pool_view_t *view, understudy_t **self_p,
                   err_t *err);
void understudy_destroy(understudy_t **self_p);

/* The model's confidence in some random groups. */
typedef struct {
    size_t n;
    uint32_t *groups;
    float *confidence;
} soundings_t;

/* With made-up vectors, from the whole pool; none for scores. Borrowed. */
soundings_t understudy_soundings(const understudy_t *self);

/* For project_model_decide. `groups` are the texts'. */
examples_t *understudy_examples(const understudy_t *self, const pool_view_t *view,
                                const strings_t *texts, const uint32_t *groups, err_t *err);
