/* The connection to Redis, on GLib's default main context. docs/store.md describes the keys.
 *
 * Every read and change is a call of one Lua function (sampler/store/lua). Calls made in one turn
 * of the loop go out as one pipeline. The store reconnects by itself, and while Redis is down,
 * loading or out of memory, calls fail at once with ERR_UNAVAILABLE. */
#pragma once

#include "cartography/base/base.h"

#include <jansson.h>

typedef struct store store_t;

typedef struct {
    /* redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], unix://PATH, or
     * redis+sentinel://[[USER]:PASSWORD@]HOST:PORT[,HOST:PORT...]/MASTER[/DB] */
    const char *url;
    int wait_replicas; /* that must hold a change before it is acknowledged */
} store_options_t;

/* Fails only for a bad URL: it connects in the background. */
store_t *store_new(const store_options_t *options, err_t *err);
/* Runs the main loop until the store is connected, or `seconds` have passed. */
int store_await(store_t *self, double seconds, err_t *err);
bool store_is_ready(const store_t *self);
/* Once connected: which of Redis's settings can lose acknowledged labels. NULL if none. */
const char *store_warning(const store_t *self);
/* Fails every call, unfinished or still to come. */
void store_close(store_t *self);
void store_destroy(store_t **self_p);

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

/* One of `reply` and `failure` is NULL. Both are borrowed; the reply's fields may be stolen. */
typedef void store_done_fn(void *context, store_reply_t *reply, const err_t *failure);

/* On the loop's thread. `done`, which may be NULL, runs once, and never before this returns. */
void store_start(store_t *self, const store_call_t *call, store_done_fn *done, void *context);

/* On any other thread, these block while the loop does the work. */
store_reply_t *store_wait(store_t *self, const store_call_t *call, err_t *err);
/* The same without blobs. Takes the reference to `args`, which may be NULL. */
json_t *store_ask(store_t *self, const char *function, const char *project, json_t *args,
                  err_t *err);
