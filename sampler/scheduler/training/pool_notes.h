/* What a server has learned of one pool, so that the next round need not find it out again.
 * Shards never change, so none of it goes stale, and all of it can be made anew. */
#pragma once

#include "sampler/scheduler/training/eligibility.h"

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

    GMutex predict_lock; /* held while `predict` trains, so that calls at once train one model */

    GMutex memo_lock; /* for the next; never held for long */
    GHashTable *memos;
} pool_notes_t;

pool_notes_t *pool_notes_new(const char *uid);
pool_notes_t *pool_notes_ref(pool_notes_t *self);
/* Drops one reference. */
void pool_notes_destroy(pool_notes_t **self_p);

/* Keeps a reference to an object from g_atomic_rc_box_new, in place of the last of its `kind`,
 * which is a constant. `key` says what it was made from. `clear_object` is its
 * g_atomic_rc_box_release_full's. */
void pool_notes_keep(pool_notes_t *self, const char *kind, const char *key, void *object,
                     GDestroyNotify clear_object);
/* A new reference to that object if it has this key, or with a NULL key in any case; else NULL. */
void *pool_notes_recall(pool_notes_t *self, const char *kind, const char *key);
