/* Plans an edit of rows: new texts or metadata, removals, erasures, and the undoing of the first
 * two. row_edits.lua carries it out. Blocks: not for the loop's thread. */
#pragma once

#include "sampler/store/edit.h"

/* Stored with an edit. */
typedef enum {
    FATE_CORRECT,
    FATE_REMOVE,
    FATE_RESTORE,
    FATE_ERASE,
} fate_t;

typedef struct {
    uint32_t row;
    const char *text, *metadata; /* for FATE_CORRECT, as a shard holds them. Borrowed. */
} row_change_t;

/* Sorts the array of row_change_t, in which no row comes twice. */
int revision_plan(edit_t *edit, fate_t fate, GArray *changes, err_t *err);
/* Takes back the edit of that number. */
int revision_plan_undo(edit_t *edit, int64_t number, err_t *err);
