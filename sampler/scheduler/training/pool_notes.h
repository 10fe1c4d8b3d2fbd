/* What a server has learned of one pool, so that the next round need not find it out again.
 * Shards never change, so none of it goes stale, and all of it can be made anew. */
#pragma once

#include "sampler/scheduler/training/eligibility.h"

typedef struct round_model round_model_t;

typedef struct {
    char *uid;

    GMutex lock; /* for the next group; held while workers count */
    doc_counts_t *counts;
    size_t n_counted;  /* shards */
    GBytes *space;     /* the last one made, packed */
    char *space_name;  /* what it was made from */
    GHashTable *texts; /* of labeled rows */
    eligibility_t *eligibility;

    GMutex fit_lock; /* for the next two; never held for long */
    int64_t fit_round;
    GBytes *fit; /* packed, of the last round that ran here */

    GMutex model_lock;
    round_model_t *model; /* that last scored items, or NULL */
} pool_notes_t;

pool_notes_t *pool_notes_new(const char *uid);
pool_notes_t *pool_notes_ref(pool_notes_t *self);
/* Drops one reference. */
void pool_notes_destroy(pool_notes_t **self_p);
