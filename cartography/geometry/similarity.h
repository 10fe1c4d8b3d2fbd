/* Cosines between rows, sparse or dense. A row of zeros has cosine 0 with everything. */
#pragma once

#include "cartography/features/rows.h"
#include "cartography/geometry/dense.h"

/* Rows filed by column, so that one query meets them all at once. Threads may share it. */
typedef struct similarity similarity_t;

/* Copies what it needs. */
similarity_t *similarity_new(const rows_t *rows);
void similarity_destroy(similarity_t **self_p);

/* Fills `out` for out.rows queries from `first` on, with a column for each filed row. */
void similarity_fill(const similarity_t *self, const rows_t *queries, size_t first, dense_t out);
/* The same for all queries, on all cores. */
dense_t *similarity_matrix(const similarity_t *self, const rows_t *queries);

/* Calls `visit` with each query's cosines in turn, on all cores, without keeping them. */
typedef void similarity_visit_fn(void *context, size_t query, const float *cosines);
void similarity_each(const similarity_t *self, const rows_t *queries, similarity_visit_fn *visit,
                     void *context);

/* Writes the positions of the k largest of n values, largest first, and returns how many. */
size_t similarity_nearest(const float *cosines, size_t n, size_t k, uint32_t *nearest);

float row_length(const rows_t *rows, size_t i);
/* Adds all of `more`, which has the same dimensions. */
void rows_append(rows_t *self, const rows_t *more);
