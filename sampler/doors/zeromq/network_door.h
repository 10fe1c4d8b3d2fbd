/* The ZeroMQ door that --bind opens, with the locks that its address calls for. */
#pragma once

#include "sampler/service/service.h"

typedef struct network_door network_door_t;

/* --bind, --curve-key and --curve-allow. */
extern const param_t network_door_params[];

/* Refuses an endpoint that other machines can reach, unless it has CURVE and an allow-list. */
int network_door_check_options(const json_t *options, err_t *err);

/* `options` were checked against network_door_params, and have "bind". With CURVE or
 * `needs_token`, a request without a token is no admin's. Borrows the service. */
network_door_t *network_door_new(service_t *service, const json_t *options, bool needs_token,
                                 err_t *err);
void network_door_destroy(network_door_t **self_p);
