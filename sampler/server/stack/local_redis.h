/* The private Redis of a local stack, and the care of its data: its log is inspected before each
 * run and recorded while it grows, and a full disk makes it refuse changes, where it would die of
 * each. The thread rules are child.h's. */
#pragma once

#include "sampler/server/data/manifest.h"
#include "sampler/store/store.h"

typedef struct local_redis local_redis_t;

/* Returns once Redis has loaded its data and the store is connected. Damage fails with ERR_INPUT.
 */
local_redis_t *local_redis_start(const char *home, int wait_replicas, err_t *err);
void local_redis_destroy(local_redis_t **self_p);

/* Borrowed. */
store_t *local_redis_store(const local_redis_t *self);
/* What was repaired at the start, or NULL. */
const char *local_redis_note(const local_redis_t *self);
log_position_t local_redis_position(const local_redis_t *self);
