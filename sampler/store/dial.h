/* Opens a connection to Redis and makes it ready for calls. */
#pragma once

#include "sampler/store/address.h"
#include "sampler/store/trouble.h"

#include <hiredis.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(redisContext, redisFree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(redisReply, freeReplyObject)

/* Finds the master, logs in and loads the library. Blocks for a few seconds at most.
 * `*warning` gets the settings that can lose labels, or NULL; the caller frees it. */
redisContext *dial(const address_t *address, const char *library, char **warning, err_t *err);

/* Translates an error reply. Returns -1. */
int redis_failure(const char *reply, err_t *err);
/* What such a failure says of Redis as a whole. */
trouble_t redis_trouble(const err_t *failure);
