/* Keys that are prepared beside a project, under a scratch prefix (trash.lua), before one step
 * makes them the project's. Everything here blocks: not for the loop's thread. */
#pragma once

#include "sampler/store/store.h"

typedef struct {
    store_t *store;
    const char *project; /* need not exist yet */
    const char *name;    /* random */
} upload_t;

/* Calls a Lua function with the upload's name added to `args`, whose reference it takes. */
store_reply_t *upload_call(const upload_t *self, const char *function, json_t *args,
                           const GPtrArray *blobs, err_t *err);
/* Stores blobs under an array of names, whose reference it takes. Empty blobs are left out. */
int upload_put(const upload_t *self, json_t *names, const GPtrArray *blobs, err_t *err);
/* The blobs under such names. Fails where the first is missing. */
GPtrArray *upload_get(const upload_t *self, json_t *names, err_t *err);
/* Frees what is left of it. */
void upload_discard(const upload_t *self);
