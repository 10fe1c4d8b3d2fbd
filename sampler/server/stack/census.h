/* The size of each project, kept beside the ledger, so that a recovery can say what is missing in
 * projects and labels, and not only in bytes. For the loop's thread. */
#pragma once

#include "sampler/server/stack/local_redis.h"
#include "sampler/service/service.h"

typedef struct census census_t;

/* Counts every few seconds while the log grows. Borrows the service and its Redis. */
census_t *census_start(const char *home, service_t *service, const local_redis_t *redis);
/* Counts once more. Before service_destroy. */
void census_destroy(census_t **self_p);

/* The last one: {time, projects}, with the rows of the operation `projects`. NULL if there is no
 * sound one. */
json_t *census_read(const char *home);
