#include "tests/support/crashes.h"

#include "cartography/base/rng.h"
#include "proto/params.h"
#include "tests/support/redis.h"

#include <signal.h>

enum {
    WORKERS = 2,
    ITEMS_PER_KILL = 1000
};

static GPid start_server(void)
{
    return stack_start(test_keep(
        g_strdup_printf("--redis %s --workers 0 --heartbeat-timeout 1", redis_url("redis"))));
}

static GPid start_worker(void)
{
    return stack_spawn("cartal worker --connect %s --threads 1 --cache-size 0", stack_endpoint());
}

static void pause_up_to(rng_t *rng, size_t milliseconds)
{
    g_usleep(rng_below(rng, milliseconds * 1000));
}

/* Rounds must have gone on, too: none is left half done. */
static void await_rounds(void)
{
    wait_for(params_int(stack_call("status", "{'project': 'p'}"), "waiting_rounds") == 0);
    ck_assert_int_gt(params_int(stack_call("status", "{'project': 'p'}"), "round"), 0);
}

audit_t crashes_run(const crash_plan_t *plan)
{
    rng_t rng = rng_seeded(plan->seed, "crashes");
    GPid redis = redis_start("redis", plan->redis_options), server = start_server();
    GPid workers[WORKERS] = {start_worker(), start_worker()};
    crowd_import("p", ITEMS_PER_KILL * plan->kills);
    crowd_t *crowd = crowd_start("p", (const char *[]){stack_endpoint(), NULL});

    g_autofree uint32_t *order = rng_permutation(&rng, plan->kills);
    for (size_t i = 0; i < plan->kills; i++) {
        crowd_await(crowd, 60);
        bool slow = order[i] % 6 < 2;
        redis_slow_disk("redis", slow);
        pause_up_to(&rng, slow ? 1200 : 100);
        if (order[i] % 3 == 0) {
            stack_kill(redis, SIGKILL);
            redis_slow_disk("redis", false);
            redis = redis_spawn("redis", plan->redis_options);
        } else if (order[i] % 3 == 1) {
            stack_kill(server, SIGKILL);
            redis_slow_disk("redis", false);
            server = start_server();
        } else {
            GPid *worker = &workers[rng_below(&rng, WORKERS)];
            stack_kill(*worker, SIGKILL);
            *worker = start_worker();
        }
    }
    crowd_await(crowd, 60);
    audit_t audit = crowd_finish(crowd);
    await_rounds();
    return audit;
}
