/* What a scan keeps of the pool. Merging gives the same result however the pool was divided. */
#pragma once

#include "cartography/learn/examples.h"
#include "cartography/round/gauge.h"

typedef struct {
    uint64_t fingerprint;
    uint64_t draw; /* from the seed and the fingerprint: breaks ties and orders random picks */
    float key;     /* lower is better; infinite for a blank row */
    uint32_t row;
} candidate_t;

typedef struct {
    size_t ranked;   /* best by key */
    size_t expanded; /* of those, how many come with their features */
    size_t drawn;    /* first by draw: a uniform sample, for topping up */
    size_t sampled;  /* of those, how many come with their features */
    size_t watched;  /* rows of the gauge's stop set */
} quota_t;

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

void candidates_pack(const candidates_t *self, GByteArray *out);
candidates_t *candidates_unpack(unpack_t *in);

/* The order of `ranked`, for qsort. */
int candidate_compare(const void *a, const void *b);
