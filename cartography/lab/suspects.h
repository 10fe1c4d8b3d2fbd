/* Which labels are likely wrong. Two witnesses are heard: what a model believed while it trained,
 * and the labels of the most similar items, which no model has had the chance to memorize. */
#pragma once

#include "cartography/features/rows.h"
#include "cartography/learn/targets.h"

typedef struct {
    float *doubts;        /* from 0 to 1 for each item */
    bool *disputed;       /* whether the witnesses are fairly sure of another label */
    targets_t *suggested; /* the label that they would give */
} suspects_t;

/* `outputs` is epochs x n x width. Without `rows`, the model is the only witness. */
suspects_t *suspects_new(const targets_t *targets, const float *outputs, uint32_t epochs,
                         const rows_t *rows);
void suspects_destroy(suspects_t **self_p);
