/* What an operation of the service is. ZeroMQ, HTTP and the command line are doors onto these. */
#pragma once

#include "proto/params.h"
#include "sampler/service/caller.h"
#include "sampler/service/policy.h"
#include "sampler/store/store.h"

enum {
    OPERATION_MAX_TABLES = 6
};

typedef struct service service_t;
typedef struct operation operation_t;

/* One call of an operation, alive until it is answered. */
typedef struct {
    service_t *service;
    store_t *store;
    const policy_t *policy;
    const operation_t *operation;
    caller_t caller;
    json_t *params;      /* checked, with defaults; the handler may change them */
    const char *project; /* the parameter "project", checked; NULL if there is none */
    const char *key;     /* the idempotency key, or NULL */
    GPtrArray *frames;   /* of GBytes; never NULL */
    GPtrArray *output;   /* add the reply's frames here */
} call_t;

struct operation {
    const char *name;
    const char *summary; /* one line, capitalized, without a final stop */
    const param_t *params[OPERATION_MAX_TABLES + 1];
    const param_t *result; /* the result's keys; `required` marks those always present */
    unsigned roles;        /* of role_t, beside the admin */
    bool read_only;
    bool erases; /* removes its project's data for good, so copies of that must go too */
    bool binary; /* needs frames, so only ZeroMQ carries it */

    /* Exactly one of these does the work. */
    /* A Lua function, which gets the parameters and frames, and gives the result and output. */
    const char *function;
    /* Runs on the loop, must not block, and sooner or later answers the call. */
    void (*start)(call_t *call);
    /* Runs on a thread of its own, where it may use store_wait. Returns a new result, or NULL. */
    json_t *(*work)(call_t *call, err_t *err);
};

/* NULL-terminated, and defined beside its operations. A table is a NULL-terminated array of lists.
 */
typedef const operation_t *const *operation_list_t;
const operation_t *operation_table_find(const operation_list_t *table, const char *name);

/* Tables of one required parameter each: "project", and "annotator", the person who acts. */
extern const param_t project_param[];
extern const param_t annotator_param[];
/* Refuses a "project" or "annotator" that cannot be one. Every call's own have passed this. */
int operation_check_names(const json_t *params, err_t *err);

/* Refuses a role that the operation does not name and a project out of scope, and fixes the
 * parameters "project" and "annotator" where the caller's token does. */
int operation_authorize(const call_t *call, err_t *err);

/* For `start`: each of these answers the call, which is then gone. On the loop's thread. */
/* Takes the reference to `result`, an object. */
void call_reply(call_t *call, json_t *result);
void call_fail(call_t *call, const err_t *failure);
/* Answers with what `work` makes of the call, on a thread, as for an operation's own `work`. */
void call_work(call_t *call, json_t *(*work)(call_t *call, err_t *err));
/* Answers with what a Lua function makes of the call's parameters and frames. */
void call_forward(call_t *call, const char *function);
