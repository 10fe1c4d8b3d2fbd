/* A model from class names and the shape of a pool, without a label.
 *
 * Each class starts at its name's vector. A few steps of soft k-means then move it to the texts
 * that it attracts, while the name keeps a say, so that a small class is not drawn into a large
 * one. */
#pragma once

#include "cartography/features/vectors.h"
#include "cartography/names/centroids.h"

typedef struct {
    dense_t *anchors; /* for each class, what sets its name apart: 1 long, or 0 without a name */
    bool *named;
    centroids_t *model; /* a class without a name has logits of 0 */
} names_t;

/* `vectors` has a row for each class, all zero where it has no name. `rows` are as centroids.h
 * wants them, and `origin` is where the encoder's zero lies among them. */
names_t *names_new(task_t task, const vectors_t *vectors, const dense_t *rows, const float *origin);
void names_destroy(names_t **self_p);
