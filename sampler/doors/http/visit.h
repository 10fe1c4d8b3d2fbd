/* A request whose sender is known, on its way through a route. On the loop's thread, except where
 * a comment says otherwise. */
#pragma once

#include "sampler/doors/http/request.h"
#include "sampler/service/remote.h"
#include "sampler/service/service.h"

typedef struct visit visit_t;
typedef void visit_fn(visit_t *visit);

/* What the visits of one server share. */
typedef struct {
    service_t *service;
    GHashTable *waiting; /* the visits whose requests are suspended */
    unsigned n_threads, n_files;
    int closing; /* atomic */
} visits_t;

/* Lives as long as its request, and as any work that it started. */
struct visit {
    visits_t *all;
    http_request_t *request; /* NULL once the server has given up on it */
    const char *rest;        /* of the path, after the route's prefix */
    caller_t caller;
    remote_t remote; /* calls as `caller`; for the thread of visit_work */

    /* For the route. The visit frees what `params`, `file` and `result` hold. */
    const void *target;
    json_t *params;
    FILE *file;
    json_t *result;
    err_t err; /* where `result` is NULL */
};

visits_t *visits_new(service_t *service);
/* Tells whoever still waits to retry, and runs the loop until the threads have ended. */
void visits_close(visits_t *self);
/* After the last request has ended. */
void visits_destroy(visits_t **self_p);

/* Checks `token` as service_identify does, then calls `then` or refuses the request. */
void visit_start(visits_t *all, http_request_t *request, const char *rest, const char *token,
                 visit_fn *then);

/* Each of these ends in `then`, unless the request fails or the server closes first. */

/* Reads a JSON object into `params`. */
void visit_read_json(visit_t *self, visit_fn *then);
/* Reads the body into a new `file`. */
void visit_read_file(visit_t *self, size_t limit, visit_fn *then);
/* Sets `result` to what the operation makes of `params`, or sets `err`. */
void visit_call(visit_t *self, const char *op, visit_fn *then);
/* The same for `work`, which runs on a thread of its own and must not touch `request`. */
void visit_work(visit_t *self, json_t *(*work)(visit_t *visit, err_t *err), visit_fn *then);

/* Makes a new, empty `file`. Only a few visits may have one at a time. */
int visit_open_file(visit_t *self);
/* Fails unless the caller is an admin of the project. */
int visit_need_admin(visit_t *self, const char *project);
/* Refuses the request, and returns false, unless `methods` ("GET, POST") has its method. */
bool visit_allows(visit_t *self, const char *methods);
/* Replies with `result`, or else with `err`. */
void visit_reply(visit_t *self);
