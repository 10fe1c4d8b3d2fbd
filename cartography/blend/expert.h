/* One linear view of the classes, over the rows of a blend's material. A blend is a weighted sum of
 * these. */
#pragma once

#include "cartography/blend/material.h"
#include "cartography/kernels/kernels.h"
#include "cartography/learn/linear.h"
#include "cartography/names/centroids.h"

typedef struct {
    uint32_t width;
    matrix_t terms;     /* a row of weights for each term; no rows if it does not read them */
    centroids_t *dense; /* with the biases */
} expert_t;

/* All zero. */
expert_t *expert_new(const material_t *material, bool reads_terms);
void expert_destroy(expert_t **self_p);

/* Writes row i's logits. `out` has room for terms.stride values. */
void expert_apply(const expert_t *self, const material_t *material, size_t i, float *out);
/* Adds `scale` times the logits of `other` to those of self, which reads terms. */
void expert_add(expert_t *self, const material_t *material, float scale, const expert_t *other);
/* The same function of rows as they were before the material changed them. It reads terms. */
linear_t *expert_to_linear(const expert_t *self, const material_t *material, uint32_t sparse_dim);

/* Support vector machines, one class against the rest, on the n labeled rows at `which`. */
expert_t *expert_margins(const material_t *material, const uint32_t *which, size_t n,
                         uint64_t seed);
/* Naive Bayes over the terms. `shares` says how much each row belongs to each class. */
expert_t *expert_term_odds(const material_t *material, const dense_t *shares);
