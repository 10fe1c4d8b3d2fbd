/* From the field to the candidates of the design, in four parts:
 *
 *   hunted    at the borders of classes that are short of labels
 *   explored  a random few of what g shuns, so that a wrong verdict gets corrected
 *   doubtful  the smallest margins, from each district as its allowance says
 *   reserve   some of the sample, without weight, for when the rest are all near-copies
 *
 * The first two are picked as they stand. */
#pragma once

#include "cartography/strategies/field.h"

typedef struct {
    size_t n, n_given;
    uint32_t *positions; /* in the field */
    double *weights;
    bool *listed; /* for each position of the field */
    /* The largest share of a batch that each district may fill. They add up to more than 1. */
    double allowances[MAX_DISTRICTS];
} shortlist_t;

/* With about `size` doubtful texts. */
shortlist_t *shortlist_new(const field_t *field, size_t size);
void shortlist_destroy(shortlist_t **self_p);
