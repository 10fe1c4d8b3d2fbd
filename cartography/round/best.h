/* Keeps the best few of a stream of candidates, in time linear in the stream. */
#pragma once

#include "cartography/strategies/fit.h"

typedef struct {
    size_t wanted;
    GArray *kept;      /* of candidate_t; up to twice `wanted` until best_finish */
    candidate_t worst; /* a candidate that is not better than this is not needed */
} best_t;

best_t best_start(size_t wanted);
void best_offer(best_t *self, const candidate_t *candidates, size_t n);
/* The best, in order. Caller frees them; `self` is spent. */
candidate_t *best_finish(best_t *self, size_t *n);

/* The order of "best first", for qsort. */
int candidate_compare(const void *a, const void *b);
