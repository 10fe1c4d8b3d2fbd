/* Reads shards without Lua, which hashes every byte that passes through it and so takes Redis
 * several times as long. Such a read does not wait for an edit, so it is for searches, which look
 * at each shard at another moment anyway. Blocks: not for the loop's thread. */
#pragma once

#include "sampler/store/shard.h"

/* What the keys of a project's shards start with. Caller frees. */
char *direct_locate(store_t *store, const char *project, err_t *err);
/* Without its groups and vectors. */
shard_t *direct_read_shard(store_t *store, const char *location, size_t number, err_t *err);
