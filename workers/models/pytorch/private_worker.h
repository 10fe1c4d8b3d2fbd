/* A PyTorch worker as a private child process. This side plays the server of the worker protocol,
 * on a socket in a folder that only the user can enter. One thread at a time. */
#pragma once

#include "cartography/base/progress.h"
#include "proto/message.h"

typedef struct private_worker private_worker_t;

/* Runs $CARTAL_PYTORCH, or else cartal-pytorch. The child ends when this process does. */
private_worker_t *private_worker_start(err_t *err);
void private_worker_destroy(private_worker_t **self_p);

/* The path of a file in the folder that both sides can reach. Caller frees. */
char *private_worker_path(const private_worker_t *self, const char *name);

/* Waits for the job's output frames, which the caller unrefs. Borrows its arguments. */
GPtrArray *private_worker_run(private_worker_t *self, const char *kind, json_t *params,
                              GPtrArray *inputs, const progress_t *progress, err_t *err);
