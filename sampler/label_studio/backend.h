/* The calls that Label Studio makes to a machine-learning backend, and its webhooks. */
#pragma once

#include "sampler/service/remote.h"

/* Answers `body` for cartal's `project`. Blocks, but never for training. Returns a new object. */
typedef json_t *ls_backend_fn(const remote_t *remote, const char *project, const json_t *body,
                              err_t *err);

/* By the last part of the path, such as "predict". NULL where there is no such call. */
ls_backend_fn *ls_backend_find(const char *name);
