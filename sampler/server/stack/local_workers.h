/* The workers that a server runs as its children. The thread rules are child.h's. */
#pragma once

#include "sampler/scheduler/jobs/dispatcher.h"
#include "sampler/service/faults.h"

typedef struct local_workers local_workers_t;

/* --workers, --worker-memory, --worker-nice and --model. */
extern const param_t local_worker_params[];
/* How many these options start. */
size_t local_workers_count(const json_t *options);

/* `options` were checked against local_worker_params. The workers poll the socket `socket_name`
 * in `home`. One that ends is started again, and so is one that the dispatcher has given up on. */
local_workers_t *local_workers_start(const char *home, const char *socket_name,
                                     const json_t *options, dispatcher_t *dispatcher,
                                     faults_t *faults, err_t *err);
void local_workers_destroy(local_workers_t **self_p);
