/* Runs operations, on GLib's default main context. Doors and schedulers attach their own sources
 * to that context. The service keeps no state: any number may share one Redis. */
#pragma once

#include "proto/message.h"
#include "sampler/service/faults.h"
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
faults_t *service_faults(const service_t *self);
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

/* Finds out whose token this is, and calls `done` once, on the loop's thread, perhaps before it
 * returns. NULL, which a door passes only for a peer that needs no token, is the admin; "" is
 * refused. */
typedef void service_guard_fn(void *guard, const char *token, admission_fn *done, void *context);
/* Before the first call. */
void service_set_guard(service_t *self, service_guard_fn *identify, void *guard);
/* Asks the guard, for a door that must know its caller before it reads the request. */
void service_identify(service_t *self, const char *token, admission_fn *done, void *context);

/* Runs on a thread after an operation that `erases`, before its caller is answered. It may add to
 * the result, and a failure becomes the answer. */
typedef int service_eraser_fn(void *context, json_t *result, err_t *err);
void service_set_eraser(service_t *self, service_eraser_fn *erase, void *context);
