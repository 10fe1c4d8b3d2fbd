/* A project's large pool as cartography/scout/partial.h sees it: workers scout and embed. */
#pragma once

#include "cartography/scout/partial.h"
#include "sampler/scheduler/training/pool_view.h"

/* All of it is borrowed. */
typedef struct {
    const pool_view_t *view; /* that is partial */
    const json_t *options;   /* the round's, or NULL for a sample alone */
    GBytes *eligible;        /* a bit for each row */
} scouting_t;

/* Borrows `self`. Its functions block. */
partial_pool_t scouting_pool(scouting_t *self);
