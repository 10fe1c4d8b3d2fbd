/* The calls that Label Studio makes to a machine-learning backend, and its webhooks. */
#pragma once

#include "sampler/service/remote.h"

typedef struct {
    const char *name, *method;
    /* For cartal's `project`. Blocks, but never for training. Returns a new object. */
    json_t *(*answer)(const remote_t *remote, const char *project, const json_t *body, err_t *err);
} ls_backend_call_t;

/* By the last part of the path, such as "predict". NULL where there is no such call. */
const ls_backend_call_t *ls_backend_find(const char *name);
