/* Redis servers that a test starts itself, each in a folder of its name and with deploy/redis.conf.
 * They are whatever `redis-server` is first on the PATH. */
#pragma once

#include "tests/support/stack.h"

/* Returns once it has loaded its data. `options` follow the file's, as in "--appendfsync no". */
GPid redis_start(const char *name, const char *options);
/* The same without waiting. */
GPid redis_spawn(const char *name, const char *options);
const char *redis_url(const char *name);
/* What redis-cli prints for a command. */
const char *redis_ask(const char *name, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Makes each fsync of that server take 300 ms longer, or no longer. */
void redis_slow_disk(const char *name, bool slow);
