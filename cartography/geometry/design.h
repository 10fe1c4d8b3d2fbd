/* Greedy optimal design (Yu, Bi and Tresp 2006). A Gaussian process over the rows' cosines says how
 * unsure the labels leave us about a sample of the pool. Each pick is the candidate whose label
 * would remove most of that variance: one that is like much of the pool, and unlike what is labeled
 * or picked already. It needs no labels, only where they are. */
#pragma once

#include "cartography/features/rows.h"

#define DESIGN_NO_TWIN UINT32_MAX

typedef struct {
    double weight; /* multiplies its gain */
    uint32_t twin; /* the row of the sample that it is, or DESIGN_NO_TWIN */
    uint32_t part; /* of the pool, which has a limit */
    bool given;    /* picked first, whatever its gain and its part's limit */
} design_entry_t;

typedef struct {
    const rows_t *labeled; /* time grows with the square of their number */
    const rows_t *sample;
    const rows_t *candidates;
    const design_entry_t *entries; /* one for each candidate */
    const uint32_t *limits;        /* the picks that each part may have, or NULL for any number */
} design_t;

/* Writes an order of all candidates, with their weighted gains. The first `count` are picked one by
 * one. Among them, one whose part is at its limit waits, and a near-copy of a pick waits longer. */
void design_order(const design_t *design, size_t count, uint32_t *order, float *gains);
