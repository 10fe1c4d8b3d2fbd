/* A stack without workers or backups, run for as long as a recovery needs it. It ends with this
 * process. For the main thread. */
#pragma once

#include "sampler/service/remote.h"

typedef struct helper_stack helper_stack_t;

/* Returns once it answers. */
helper_stack_t *helper_stack_start(const char *home, err_t *err);
void helper_stack_destroy(helper_stack_t **self_p);
const remote_t *helper_stack_remote(const helper_stack_t *self);
