/* Classes as directions among dense vectors. The rows are centered, and about 1 long. */
#pragma once

#include "cartography/features/rows.h"
#include "cartography/geometry/dense.h"
#include "cartography/learn/targets.h"

/* Class c's logit for the row x is directions[c] . x + offsets[c]. */
typedef struct {
    dense_t *directions; /* width x dim */
    float *offsets;
} centroids_t;

/* All zero. */
centroids_t *centroids_new(uint32_t width, uint32_t dim);
void centroids_destroy(centroids_t **self_p);

/* Points each class towards its members. `shares` has a row for each of `rows`, which says how much
 * that belongs to each class. `anchors`, unless NULL, has a vector for each class that counts as a
 * few more members. A class with neither gets logits of 0. */
centroids_t *centroids_fit(task_t task, const dense_t *rows, const dense_t *shares,
                           const dense_t *anchors);
/* Adds `scale` times the logits to `out`. */
void centroids_apply(const centroids_t *self, float scale, const dense_t *rows, dense_t *out);
/* Adds `scale` times the logits of `other` to those of self. */
void centroids_add(centroids_t *self, float scale, const centroids_t *other);

/* For vectors of `dim` values. */
void vector_add(float *to, float scale, const float *from, size_t dim);
float vector_dot(const float *a, const float *b, size_t dim);
