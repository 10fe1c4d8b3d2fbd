/* Loops over all cores. */
#pragma once

#include "cartography/base/base.h"

/* The cores this process may use, or CARTAL_THREADS where that is set. */
unsigned parallel_threads(void);

/* `lane` is below parallel_threads(), and no two calls that run at once share one: use it to
 * index scratch space. Which lane gets which task varies, so results must not depend on it. */
typedef void parallel_task_fn(void *context, size_t task, unsigned lane);

/* Calls `run` for tasks 0 to n - 1, starting them in order, and returns when all are done.
 * The calling thread is lane 0. A loop inside another runs on its caller's thread alone. */
void parallel_for(size_t n, parallel_task_fn *run, void *context);
