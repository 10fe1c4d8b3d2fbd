/* What it means for groups and the index that some rows get other texts, or leave the pool or come
 * back. Afterwards a group is again all the rows of one fingerprint, and named by its first. */
#pragma once

#include "sampler/store/edit.h"
#include "sampler/store/shard.h"

typedef struct {
    uint32_t row;
    uint32_t group;         /* now, or ROW_REMOVED */
    bool is_in_pool;        /* afterwards */
    uint64_t before, after; /* its text's fingerprint */
} mover_t;

/* Adds the steps to the edit, for an array of mover_t in the order of their rows. Returns how many
 * other rows have a text that one of these gives up, or -1. Blocks. */
int64_t regrouping_plan(edit_t *edit, const pool_info_t *pool, const GArray *movers, err_t *err);

/* What the index has under each of an array of uint64_t hashes, or ROW_REMOVED. Caller frees. */
uint32_t *regrouping_look_up(const edit_t *edit, const GArray *hashes, err_t *err);
/* Adds a step that changes an entry. With ROW_REMOVED as the value, it removes it. */
int regrouping_set_entry(edit_t *edit, uint64_t hash, uint32_t value, uint32_t text, err_t *err);
