/* What a server has learned of one pool, so that the next round need not find it out again.
 * Shards never change, so none of it goes stale, and all of it can be made anew. */
#pragma once

#include "sampler/scheduler/training/eligibility.h"
#include "sampler/scheduler/training/round_model.h"

typedef struct {
    char *uid;

    GMutex lock; /* for the next group; held while workers count */
    doc_counts_t *counts;
    size_t n_counted; /* shards */
    space_t *space;   /* the last one made */
    GBytes *packed_space;
    char *space_name;  /* what it was made from */
    GHashTable *texts; /* of labeled and skipped rows */
    eligibility_t *eligibility;

    GMutex model_lock;    /* for the next; never held for long */
    round_model_t *model; /* of the latest round that ran or was used here, or NULL */
} pool_notes_t;

pool_notes_t *pool_notes_new(const char *uid);
pool_notes_t *pool_notes_ref(pool_notes_t *self);
/* Drops one reference. */
void pool_notes_destroy(pool_notes_t **self_p);

/* Keeps a reference, unless a later round's model is there. */
void pool_notes_keep_model(pool_notes_t *self, round_model_t *model);
/* A reference to the model of this round or a later one, or NULL. */
round_model_t *pool_notes_model(pool_notes_t *self, int64_t round);
