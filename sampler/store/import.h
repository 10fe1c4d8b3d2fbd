/* Adds items to a project: parts are staged, and a commit adds all of them or none.
 * Everything here blocks: not for the loop's thread. */
#pragma once

#include "sampler/formats/items.h"
#include "sampler/store/store.h"

enum {
    IMPORT_MAX_ROWS = 100 * 1000 * 1000, /* in one commit */
    IMPORT_MAX_DIMENSION = 1 << 16,
};

typedef struct {
    store_t *store;
    const char *project; /* need not exist yet */
    const char *name;    /* random */
} upload_t;

typedef struct {
    const char *source;   /* the file's name, for messages */
    const items_t *items; /* from 1 to SHARD_ROWS */
    GBytes *vectors;      /* a row of float32 for each item; empty for none */
} import_part_t;

/* Parts are numbered from 0. Staging one again replaces it. */
int import_stage(const upload_t *upload, size_t number, const import_part_t *part, err_t *err);

/* Adds parts 0 to n_parts - 1, creating the project with `task` (or NULL) if need be, and returns
 * the summary. While that says "pending", labels are still being cast: call again. Calling again is
 * always safe. */
json_t *import_commit(const upload_t *upload, size_t n_parts, const char *task, err_t *err);

/* Calls a Lua function with the upload's name added to `args`, whose reference it takes. */
store_reply_t *upload_call(const upload_t *upload, const char *function, json_t *args,
                           const GPtrArray *blobs, err_t *err);
