/* The private redis-server of a local stack. It has its data in HOME/redis and listens only on
 * HOME/redis.sock. The thread rules are child.h's. */
#pragma once

#include "cartography/base/base.h"

typedef struct local_redis local_redis_t;

/* Returns once the socket accepts connections. Redis may still be loading its data then. */
local_redis_t *local_redis_start(const char *home, err_t *err);
void local_redis_destroy(local_redis_t **self_p);

const char *local_redis_url(const local_redis_t *self);
