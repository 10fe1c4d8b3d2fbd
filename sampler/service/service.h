/* Runs operations, on GLib's default main context. Doors and schedulers attach their own sources
 * to that context. The service keeps no state: any number may share one Redis. */
#pragma once

#include "proto/message.h"
#include "sampler/service/operation.h"

enum {
    SERVICE_MAX_CALLS = 4096,      /* unanswered at once; more are told to retry */
    SERVICE_MAX_BYTES = 512 << 20, /* in the frames of those */
};

/* Borrows all three. */
service_t *service_new(store_t *store, const operation_list_t *operations, const policy_t *policy);
/* Closes the store, and runs the loop until every `work` thread has ended. Whoever holds calls
 * from a `start` handler must answer them before this. */
void service_destroy(service_t **self_p);
store_t *service_store(const service_t *self);
const operation_list_t *service_operations(const service_t *self);
const policy_t *service_policy(const service_t *self);
/* Appends them in Prometheus's text format. */
void service_write_metrics(const service_t *self, GString *out);

/* State that some operations share, such as the scheduler, by name. Borrowed; attach it before
 * the first call. */
void service_attach(service_t *self, const char *name, void *part);
void *service_part(const service_t *self, const char *name);

/* Everything is borrowed until service_call returns. */
typedef struct {
    const char *op;
    json_t *params;         /* an object, which the call may keep and change; or NULL */
    GPtrArray *frames;      /* or NULL */
    const char *key;        /* or NULL */
    const char *token;      /* or NULL */
    bool trusted;           /* made by the service itself: skips the guard, and acts as an admin */
    const caller_t *caller; /* or NULL. Whom the door has identified already: skips the guard */
} service_request_t;

/* Either `result` and `frames` are set, or `failure`. All are borrowed. */
typedef void service_done_fn(void *context, json_t *result, GPtrArray *frames,
                             const err_t *failure);

/* On the loop's thread. `done` runs once, perhaps before this returns. */
void service_call(service_t *self, const service_request_t *request, service_done_fn *done,
                  void *context);
/* On any other thread. Gives a reply: see message_result and ->frames. */
message_t *service_wait(service_t *self, const service_request_t *request, err_t *err);
/* The same, trusted and without frames. Takes the reference to `params`. */
json_t *service_ask(service_t *self, const char *op, json_t *params, err_t *err);

/* Sees each call before its parameters are checked, and ends in call_admit or call_fail, at once
 * or later. `token` lives as long as the call. With no guard, every caller is an admin. */
typedef void service_guard_fn(void *context, call_t *call, const char *token);
void service_set_guard(service_t *self, service_guard_fn *guard, void *context);
/* Copies `caller`. Refuses a role that the operation does not name and a project out of scope,
 * fixes the parameter "annotator" where the caller has a name, and runs the operation. */
void call_admit(call_t *call, const caller_t *caller);
