/* Claims queued rounds from the store and runs each on a thread of its own, with the workers that
 * poll this server. Any number of schedulers may share one store. */
#pragma once

#include "sampler/scheduler/jobs/dispatcher.h"

typedef struct scheduler scheduler_t;

/* On the loop's thread. */

/* Attaches itself to the service. A round whose server is silent for `lease` seconds goes to
 * another. */
scheduler_t *scheduler_new(service_t *service, dispatcher_t *dispatcher, double lease);
/* Starts to hand running rounds back to the queue, and claims no more. */
void scheduler_interrupt(scheduler_t *self);
/* After that: closes the dispatcher, fails waiting calls, and waits for the threads. Comes before
 * service_destroy. */
void scheduler_stop(scheduler_t *self);
/* Comes after service_destroy. */
void scheduler_destroy(scheduler_t **self_p);
/* Looks for queued and canceled rounds now, and not at the next turn. */
void scheduler_kick(scheduler_t *self);
/* Answers a call of round_wait. */
void scheduler_await_round(scheduler_t *self, call_t *call);

/* On any thread. */

scheduler_t *scheduler_of(const call_t *call);
