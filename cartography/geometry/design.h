/* Greedy optimal design (Yu, Bi and Tresp 2006). A Gaussian process over the rows' cosines says how
 * unsure the labels leave us about a sample of the pool. Each pick is the candidate whose label
 * would remove most of that variance: one that is like much of the pool, and unlike what is labeled
 * or picked already. It needs no labels, only where they are. */
#pragma once

#include "cartography/features/rows.h"

#define DESIGN_NO_TWIN UINT32_MAX

typedef struct {
    const rows_t *labeled; /* time grows with the square of their number */
    const rows_t *sample;
    const rows_t *candidates;
    const double *weights; /* multiply each candidate's gain */
    const uint32_t *twins; /* the row of the sample that each candidate is, or DESIGN_NO_TWIN */
} design_t;

/* Writes an order of all candidates, with their weighted gains. The first `count` are picked one by
 * one, and among them a near-copy of a pick waits until nothing else is left. */
void design_order(const design_t *design, size_t count, uint32_t *order, float *gains);
