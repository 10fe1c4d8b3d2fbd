/* k-means by cosine. */
#pragma once

#include "cartography/base/rng.h"
#include "cartography/features/rows.h"

typedef struct {
    size_t k;
    uint32_t *of_row;
    uint32_t *members; /* the rows, cluster after cluster */
    size_t *starts;    /* k + 1 offsets into members; a cluster may be empty */
} clusters_t;

/* For k from 1 to rows->n. */
clusters_t *clusters_new(const rows_t *rows, size_t k, rng_t *rng);
void clusters_destroy(clusters_t **self_p);

static inline size_t clusters_size(const clusters_t *self, size_t cluster)
{
    return self->starts[cluster + 1] - self->starts[cluster];
}
