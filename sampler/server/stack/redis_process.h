/* The private redis-server as a process. It has its data in HOME/redis, and listens only on
 * HOME/redis.sock. The thread rules are child.h's. */
#pragma once

#include "cartography/base/base.h"

typedef struct redis_process redis_process_t;

typedef struct {
    const char *home;
    bool refusing; /* as for redis_process_refuse */
    /* As child_options_t has them. No other Redis uses the folder while `prepare` runs. */
    int (*prepare)(void *context, err_t *err);
    void (*on_exit)(void *context, int wait_status);
    void *context;
} redis_process_options_t;

redis_process_t *redis_process_start(const redis_process_options_t *options, err_t *err);
/* Returns whether it shut down in order. The folder stays locked. */
bool redis_process_stop(redis_process_t *self);
void redis_process_destroy(redis_process_t **self_p);

const char *redis_process_url(const redis_process_t *self);
/* It may still be loading its data then. */
bool redis_process_is_listening(const redis_process_t *self);
/* Has it refuse all changes but deletions, as if its memory were full, or no longer. Holds for
 * later runs too. Returns false where the present run could not be told. */
bool redis_process_refuse(redis_process_t *self, bool refusing);
/* The reply of the Redis at this socket to a line such as "INFO memory", or NULL. Blocks, on any
 * thread. Caller frees. */
char *redis_reply_to(const char *path, const char *command);

/* The last warning in the log of a home's Redis, or NULL. Caller frees. */
char *redis_last_words(const char *home);
