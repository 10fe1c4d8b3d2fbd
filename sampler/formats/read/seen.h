/* A number for each 64-bit hash, in 16 to 32 bytes a key. Unlike in a GHashTable, an entry can
 * be fetched ahead, and over a million ids the cache misses are most of the time. */
#pragma once

#include "cartography/base/base.h"

typedef struct seen seen_t;

seen_t *seen_new(void);
void seen_destroy(seen_t **self_p);

/* The key's number, which starts at 0 and which the caller must make something else. The pointer
 * lasts until the next call. */
uint32_t *seen_slot(seen_t *self, uint64_t key);
/* Makes a seen_slot for this key, some way ahead, faster. */
void seen_prefetch(const seen_t *self, uint64_t key);
