#include "cartography/base/parallel.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MAX_THREADS = 256
};

typedef struct {
    parallel_task_fn *run;
    void *context;
    size_t n;
    atomic_size_t next_task;
    atomic_uint next_lane;
} loop_t;

static _Thread_local bool inside_loop;

unsigned parallel_threads(void)
{
    const char *chosen = getenv("CARTAL_THREADS");
    guint64 threads;
    if (chosen && g_ascii_string_to_unsigned(chosen, 10, 1, MAX_THREADS, &threads, NULL))
        return (unsigned)threads;
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    return (unsigned)MIN(CPU_COUNT(&cores), MAX_THREADS);
}

static void run_lane(loop_t *loop, unsigned lane)
{
    inside_loop = true;
    for (size_t task; (task = atomic_fetch_add(&loop->next_task, 1)) < loop->n;)
        loop->run(loop->context, task, lane);
    inside_loop = false;
}

static void *run_other_lane(void *argument)
{
    loop_t *loop = argument;
    run_lane(loop, atomic_fetch_add(&loop->next_lane, 1));
    return NULL;
}

void parallel_for(size_t n, parallel_task_fn *run, void *context)
{
    if (inside_loop || n < 2) {
        for (size_t task = 0; task < n; task++)
            run(context, task, 0);
        return;
    }
    loop_t loop = {.run = run, .context = context, .n = n, .next_lane = 1};
    GThread *threads[MAX_THREADS];
    size_t lanes = MIN(parallel_threads(), n);
    for (size_t i = 1; i < lanes; i++)
        threads[i] = g_thread_new("lane", run_other_lane, &loop);
    run_lane(&loop, 0);
    for (size_t i = 1; i < lanes; i++)
        g_thread_join(threads[i]);
}
