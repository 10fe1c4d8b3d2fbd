/* Work that takes several calls into Redis, so that none holds it for long. core.lua describes how
 * a result asks for more.
 *
 * The pages make one result: arrays and blobs are joined, the counter is summed, "cursor" is the
 * last page's, and any other key is the first's. Each page has a request key of its own, made from
 * the call's, so a retry replays the pages that were done and goes on with the rest. */
#pragma once

#include "sampler/store/store.h"

typedef struct {
    const char *list;    /* an array among the arguments that is sent in parts; or NULL */
    size_t window;       /* its entries in one part, at most */
    const char *counter; /* a key of the result; or NULL */
} paging_t;

/* As store_start and store_wait. `paging` may be NULL, and its strings must outlive the work. */
void pages_start(store_t *store, const store_call_t *call, const paging_t *paging,
                 store_done_fn *done, void *context);
store_reply_t *pages_wait(store_t *store, const store_call_t *call, const paging_t *paging,
                          err_t *err);
/* As store_ask. */
json_t *pages_ask(store_t *store, const char *function, const char *project, json_t *args,
                  err_t *err);

/* A scan gives rows in no order, and some twice. This sorts an array of objects by a string of
 * theirs, in byte order, and keeps one of each. */
void pages_sort(json_t *rows, const char *key);
