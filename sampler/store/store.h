/* The connection to Redis, on GLib's default main context. docs/store.md describes the keys.
 *
 * Every read and change is a call of one Lua function (sampler/store/lua). Calls made in one turn
 * of the loop go out as one pipeline. The store reconnects by itself, and while Redis is down,
 * loading or out of memory, calls fail at once with ERR_UNAVAILABLE. */
#pragma once

#include "sampler/store/call.h"
#include "sampler/store/trouble.h"

typedef struct store store_t;

/* For whoever can see Redis's files. After a change, `look` is called, and `confirm` once all that
 * Redis had written by then is on its disk: before the change is acknowledged if no other call is
 * under way, and otherwise when those have been answered. */
typedef struct {
    void (*look)(void *context);
    void (*confirm)(void *context);
    void *context;
} store_witness_t;

typedef struct {
    /* redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], unix://PATH, or
     * redis+sentinel://[[USER]:PASSWORD@]HOST:PORT[,HOST:PORT...]/MASTER[/DB], which may end in
     * ?sentinel_auth=[USER:]PASSWORD */
    const char *url;
    int wait_replicas;       /* that must hold a change before it is acknowledged */
    store_witness_t witness; /* or zeros */
} store_options_t;

/* Fails only for a bad URL: it connects in the background. */
store_t *store_new(const store_options_t *options, err_t *err);
/* Runs the main loop until the store is connected, or `seconds` have passed. */
int store_await(store_t *self, double seconds, err_t *err);
bool store_is_ready(const store_t *self);
/* Once connected: which of Redis's settings can lose acknowledged labels. NULL if none. */
const char *store_warning(const store_t *self);
/* `changed` is called when a trouble begins, changes or ends. The store finds out within a
 * second, whether or not anybody calls it. `message` is what calls are told. */
typedef void store_trouble_fn(void *context, trouble_t trouble, const char *message);
void store_watch(store_t *self, store_trouble_fn *changed, void *context);
/* For Redis's supervisor, who knows better why it is away or refuses: calls that fail for this
 * get `message` from now on. TROUBLE_NONE takes that back. */
void store_blame(store_t *self, trouble_t trouble, const char *message);
/* Fails every call, unfinished or still to come. */
void store_close(store_t *self);
void store_destroy(store_t **self_p);

/* One of `reply` and `failure` is NULL. Both are borrowed; the reply's fields may be stolen. */
typedef void store_done_fn(void *context, store_reply_t *reply, const err_t *failure);

/* On the loop's thread. `done`, which may be NULL, runs once, and never before this returns. */
void store_start(store_t *self, const store_call_t *call, store_done_fn *done, void *context);

/* On any other thread, these block while the loop does the work. */
store_reply_t *store_wait(store_t *self, const store_call_t *call, err_t *err);
/* The same without blobs. Takes the reference to `args`, which may be NULL. */
json_t *store_ask(store_t *self, const char *function, const char *project, json_t *args,
                  err_t *err);
