/* The ZeroMQ door: a ROUTER socket on the default main context, whose requests go to a service. */
#pragma once

#include "sampler/service/service.h"

typedef struct door door_t;

/* What becomes of a request without a token. */
typedef enum {
    STRANGERS_RULE, /* as admins */
    STRANGERS_WORK,
    STRANGERS_REFUSED,
} strangers_t;

/* Borrows the service. */
door_t *door_new(service_t *service, void *zmq_context);
/* For options such as CURVE's, which must be set before door_bind. */
void *door_socket(const door_t *self);
/* At first they rule. Binding beyond this machine has them refused. */
void door_treat_strangers(door_t *self, strangers_t strangers);
int door_bind(door_t *self, const char *endpoint, err_t *err);
/* Replies that are still to come are dropped. */
void door_destroy(door_t **self_p);
