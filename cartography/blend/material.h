/* The rows that a blend learns from: the labeled ones, then a sample of the pool. Their dense and
 * sparse parts are each about 1 long, and the dense part is centered. */
#pragma once

#include "cartography/geometry/dense.h"
#include "cartography/learn/examples.h"

typedef struct {
    const targets_t *targets; /* of the first rows; borrowed */
    size_t n;
    double sampled;    /* the share of the pool's unlabeled texts that are here; 0 without any */
    rows_t *sparse;    /* with the terms that the model has room for, numbered from 0 */
    uint32_t *columns; /* of each of those terms in the examples */
    dense_t *dense;
    float *origin; /* where a dense part of zeros would lie */
    float sparse_scale, dense_scale;
} material_t;

/* `pool` may be NULL. Its copies and its labeled texts are left out, and its order is ignored. */
material_t *material_new(const examples_t *labeled, const examples_t *pool, size_t most_unlabeled);
void material_destroy(material_t **self_p);
