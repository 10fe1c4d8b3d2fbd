/* Hands jobs to the workers that poll this server, and takes them back from those that fall
 * silent. It keeps nothing that must survive: a round whose server dies is simply run again. */
#pragma once

#include "sampler/scheduler/jobs/job_request.h"
#include "sampler/service/operation.h"

typedef struct dispatcher dispatcher_t;

typedef struct {
    double heartbeat_timeout; /* seconds of silence after which a worker is taken for dead */
    double job_timeout;       /* seconds without progress after which a job is taken for hung */
} dispatcher_options_t;

/* On the loop's thread. */

/* Attaches itself to the service. */
dispatcher_t *dispatcher_new(service_t *service, const dispatcher_options_t *options);
/* Fails all requests and polls, present and future. */
void dispatcher_close(dispatcher_t *self);
/* Once no thread uses it. */
void dispatcher_destroy(dispatcher_t **self_p);

/* The workers' operations. */
void dispatcher_poll(dispatcher_t *self, call_t *call);
void dispatcher_beat(dispatcher_t *self, call_t *call);
void dispatcher_leave(dispatcher_t *self, call_t *call);
/* For a supervisor, which learns of a death before the heartbeat could tell. */
void dispatcher_worker_died(dispatcher_t *self, const char *name);

/* On any thread. */

/* The one that the server has attached to the call's service. */
dispatcher_t *dispatcher_of(const call_t *call);
/* A new array with an object for each worker. */
json_t *dispatcher_list(dispatcher_t *self);
bool dispatcher_can(dispatcher_t *self, const char *kind);
/* Makes waiting requests look at their `canceled` flags. */
void dispatcher_wake(dispatcher_t *self);

/* These block: not for the loop's thread. They fail with ERR_UNAVAILABLE where no worker can do
 * the job for the length of the heartbeat timeout. */

/* Gives the job's reply: see message_result and ->frames. */
message_t *dispatcher_run(dispatcher_t *self, const job_request_t *request, err_t *err);
/* Has each worker that can do the job do it once. Fails if any did not, after trying all. */
int dispatcher_run_everywhere(dispatcher_t *self, const job_request_t *request, err_t *err);
int dispatcher_spread(dispatcher_t *self, const job_request_t *request, const spread_t *spread,
                      err_t *err);
