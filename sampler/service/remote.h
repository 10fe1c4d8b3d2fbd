/* Blocking calls of operations, wherever the service is: behind a client, or in this process. */
#pragma once

#include "proto/message.h"

typedef struct {
    /* Takes the reference to `params` and borrows `frames`. Either may be NULL. */
    message_t *(*request)(void *context, const char *op, json_t *params, GPtrArray *frames,
                          err_t *err);
    void *context;
    bool concurrent; /* whether several threads may make requests at once */
} remote_t;

/* The same without frames. The caller owns the result. */
json_t *remote_call(const remote_t *self, const char *op, json_t *params, err_t *err);
