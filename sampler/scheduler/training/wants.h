/* Groups in the order in which a project's model wants them answered. Blocks. */
#pragma once

#include "sampler/scheduler/training/project_model.h"

typedef struct {
    uint32_t group;
    float want; /* the chance that the model is wrong, or that the group has the class sought */
} want_t;

enum {
    WANT_DOUBTS = -1
};

/* Adds the sample's groups to an array of want_t. `sought` is a class of the model, which can
 * decide, or WANT_DOUBTS. */
int wants_add(GArray *wants, const project_model_t *model, const pool_view_t *view,
              const pool_sample_t *sample, ptrdiff_t sought, err_t *err);
/* The most wanted first, and otherwise as they were added. */
void wants_sort(GArray *wants);
