/* The workers that a server runs as its children. The thread rules are child.h's. */
#pragma once

#include "proto/params.h"

typedef struct local_workers local_workers_t;

/* --workers, --worker-memory, --worker-nice and --model. */
extern const param_t local_worker_params[];
/* How many these options start. */
size_t local_workers_count(const json_t *options);

/* `options` were checked against local_worker_params. The workers poll the socket `socket_name`
 * in `home`. `on_exit` gets the name under which one that has ended was known to the server. */
local_workers_t *local_workers_start(const char *home, const char *socket_name,
                                     const json_t *options,
                                     void (*on_exit)(void *context, const char *name),
                                     void *context, err_t *err);
void local_workers_destroy(local_workers_t **self_p);
