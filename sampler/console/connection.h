/* How a command reaches the service. */
#pragma once

#include "proto/client.h"
#include "sampler/console/command.h"
#include "sampler/service/remote.h"

/* --home, --server and the credentials. */
extern const param_t connection_params[];

/* Connects to --server, or else to the local stack, and says how to start one if none runs. */
client_t *connection_open(const args_t *args, err_t *err);
/* Borrows the client. */
remote_t connection_remote(client_t *client);

/* Connects for one call. Takes the reference to `params`; the caller owns the result. */
json_t *connection_call(const args_t *args, const char *op, json_t *params, err_t *err);
/* New parameters: the first operand as "project", and the options that `table` (or NULL) names. */
json_t *connection_project_params(const args_t *args, const param_t *table);
