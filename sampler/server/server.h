/* A whole server: its store, service, scheduler and doors, and the local Redis and workers. */
#pragma once

#include "proto/params.h"

/* --home, --redis and the timeouts. */
extern const param_t server_params[];

/* Runs until SIGINT or SIGTERM. `options` were checked against server_params,
 * local_worker_params, backup_params, policy_params, network_door_params and http_params.
 * `on_ready`, which may be NULL, gets the home, endpoint, workers, http and warning once the local
 * workers have joined. */
int server_run(const json_t *options, void (*on_ready)(void *context, const json_t *description),
               void *context, err_t *err);
