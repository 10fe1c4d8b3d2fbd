/* An audit as the store keeps it: what was drawn, what the frozen model said of each draw, and
 * which groups people had answered. Everything here blocks. */
#pragma once

#include "cartography/certify/audit.h"
#include "sampler/scheduler/goals/guesses.h"

typedef struct {
    size_t n;
    uint32_t *groups;    /* in the order of drawing */
    uint32_t *rows;      /* of each group */
    strings_t *expected; /* the frozen answer to each; none for recall */
    GBytes *settled; /* a bit for each group that had an answer, and so was not open to drawing */
} inspection_t;

/* Draws up to `count` of the groups that have no answer. With a model, stores its answers for the
 * whole pool first, under a round's `claim`. */
inspection_t *inspection_begin(const fitting_t *fitting, const pool_census_t *census,
                               const project_model_t *model, size_t count, const json_t *claim,
                               err_t *err);
void inspection_destroy(inspection_t **self_p);

/* Adds the four blobs that goals.lua describes, and reads the first three back. */
void inspection_add_blobs(const inspection_t *self, GPtrArray *blobs);
inspection_t *inspection_from_blobs(const GPtrArray *blobs, err_t *err);

/* How each draw has turned out. `target` is the class of a recall goal, or NULL. Caller frees. */
draw_t *inspection_results(const inspection_t *self, const labels_t *labels, const char *target);
/* How many of the settled groups have lost their answer. */
size_t inspection_owed(const inspection_t *self, const labels_t *labels, uint32_t *first);
