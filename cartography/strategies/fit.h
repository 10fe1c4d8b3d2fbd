/* What a round's steps hand on, as far as strategies see it: the fit, and a scan's candidates. */
#pragma once

#include "cartography/learn/data_map.h"
#include "cartography/learn/linear.h"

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

typedef struct strategy strategy_t;

typedef struct {
    const strategy_t *strategy; /* the one that runs, which may be a fallback */
    char *fallback;             /* which strategy stands in and why, as a sentence, or NULL */
    task_t task;
    uint64_t seed; /* the round's, mixed with the number of labels so that each round draws anew */
    quota_t quota; /* what scans keep, and what candidates_merge needs */
    linear_t *model; /* NULL where the labels cannot train one */
    data_map_t *map; /* in the order of the labeled items; NULL unless their labels differ */
    bool outside;    /* while fitting: whether the map is that of a learner that reads texts */
    float accuracy;  /* for the gauge */
    GBytes *extra;   /* whatever else the strategy's scan needs, or NULL */
} fit_t;

/* Starts reading `extra`. */
static inline unpack_t fit_extra(const fit_t *self)
{
    size_t size = 0;
    const void *bytes = self->extra ? g_bytes_get_data(self->extra, &size) : "";
    return unpack_start(bytes, size);
}
