/* A call of one of the store's Lua functions, and its reply. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

/* All of it is borrowed until the call is made, and no longer. */
typedef struct {
    const char *function;
    const char *project;    /* NULL for a function that belongs to no project */
    const json_t *args;     /* an object, or NULL */
    const GPtrArray *blobs; /* of GBytes, or NULL */
    const char *key;        /* or NULL. A change with a key seen before gives its first result. */
} store_call_t;

typedef struct {
    json_t *result;
    GPtrArray *blobs; /* of GBytes; never NULL */
} store_reply_t;

void store_reply_destroy(store_reply_t **self_p);
