/* Records more labels than one call into Redis has time for, all or none. casting.lua has the
 * store's side. Everything here blocks: not for the loop's thread. */
#pragma once

#include "sampler/formats/items.h"
#include "sampler/store/upload.h"

typedef struct {
    /* Gives ids, labels and annotators, where "" is the import. Not called for a batch that is
     * published already. */
    items_t *(*load)(void *context, err_t *err);
    /* NULL for labels. For other votes: checks them, and adds a u32 row for each. */
    int (*find_rows)(void *context, GByteArray *rows, err_t *err);
    void *context;
    const char *source; /* the file's name, to place a refusal by its line; or NULL */
    const char *digest; /* tells this batch from another that is sent under the same upload */
    const char *key;    /* the request key, for the history; or NULL */
    bool final;
    double patience; /* seconds, after which the result says "pending"; or 0 to wait for the end */
} batch_t;

/* Returns added, changed, unchanged and late. Calling again with the same upload is always safe. */
json_t *batch_record(const upload_t *upload, const batch_t *batch, err_t *err);

/* Fails as batch_record would. `refused` gets the first label that is the reason, or else items->n.
 */
int batch_check(store_t *store, const char *project, const items_t *items, size_t *refused,
                err_t *err);
