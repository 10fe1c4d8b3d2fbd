/* Commands and their replies, in order, over one open connection on the default main context. */
#pragma once

#include "sampler/store/dial.h"

typedef struct pipeline pipeline_t;

typedef struct {
    /* The answer to the command that was sent with `tag`. Its strings may be stolen. */
    void (*reply)(void *context, void *tag, redisReply *reply);
    /* The connection is of no more use. This may destroy the pipeline, and `reply` may not. */
    void (*broken)(void *context, const char *reason);
    void *context;
} pipeline_handler_t;

/* Takes the connection. */
pipeline_t *pipeline_new(redisContext *redis, const pipeline_handler_t *handler);
/* Moves the tags that got no answer to `unanswered`. */
void pipeline_close(pipeline_t *self, GQueue *unanswered);

/* Queues a formatted command. All that one turn of the loop queues goes out in one write. */
void pipeline_send(pipeline_t *self, const char *command, size_t size, void *tag);
size_t pipeline_unanswered(const pipeline_t *self);
/* Has `broken` called on the loop's next turn. `reason` must last until then. */
void pipeline_abandon(pipeline_t *self, const char *reason);
