/* What a scan keeps of the pool. Merging gives the same result however the pool was divided. */
#pragma once

#include "cartography/learn/examples.h"
#include "cartography/round/gauge.h"
#include "cartography/strategies/fit.h"

typedef struct {
    uint64_t eligible; /* rows that the scan could have picked */
    size_t n_ranked, n_drawn;
    candidate_t *ranked, *drawn;
    /* The first ranked candidates. A caller whose learner reads texts sets head->texts after the
     * last merge. */
    examples_t *head;
    examples_t *sample; /* the first drawn candidates */
    gauge_t gauge;      /* without its accuracy */
} candidates_t;

void candidates_destroy(candidates_t **self_p);
/* Borrows the parts, of which there is at least one. */
candidates_t *candidates_merge(candidates_t *const *parts, size_t n_parts, const quota_t *quota);
/* Merges a scan's result, which it takes, into those so far, or NULL. */
void candidates_absorb(candidates_t **all, candidates_t *part, const quota_t *quota);

void candidates_pack(const candidates_t *self, GByteArray *out);
candidates_t *candidates_unpack(unpack_t *in);
