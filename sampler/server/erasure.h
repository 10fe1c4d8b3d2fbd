/* Removes the copies of what was erased that are outside Redis's keys: in this server's memory, in
 * its workers' caches and, for a local stack, in Redis's log and the rotating backups. The call
 * that erases waits for that. After a crash, or for another server's erasure, it happens in the
 * background. erasing.lua has the store's side. For the loop's thread. */
#pragma once

#include "sampler/service/service.h"

typedef struct erasure erasure_t;

/* Borrows the service, which has its scheduler. `has_own_redis` says that Redis's files are in the
 * home. */
erasure_t *erasure_start(service_t *service, const char *home, bool has_own_redis);
/* Gives up what is under way, which the next start finishes. After the dispatcher is closed, and
 * before service_destroy. */
void erasure_stop(erasure_t *self);
/* After it. */
void erasure_destroy(erasure_t **self_p);
