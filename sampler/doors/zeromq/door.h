/* The ZeroMQ door: a ROUTER socket on the default main context, whose requests go to a service. */
#pragma once

#include "sampler/service/service.h"

typedef struct door door_t;

/* Borrows the service. */
door_t *door_new(service_t *service, void *zmq_context);
/* For options such as CURVE's, which must be set before door_bind. */
void *door_socket(const door_t *self);
/* Makes the guard refuse a request without a token. So does binding beyond this machine. */
void door_need_token(door_t *self);
int door_bind(door_t *self, const char *endpoint, err_t *err);
/* Replies that are still to come are dropped. */
void door_destroy(door_t **self_p);
