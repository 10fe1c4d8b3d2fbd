#include "tests/support/crashes.h"

#include "cartography/base/rng.h"
#include "proto/params.h"
#include "tests/support/redis.h"

#include <signal.h>
#include <stdlib.h>

enum {
    WORKERS = 2,
    ITEMS_PER_KILL = 1000,
    REWRITE_EVERY = 5, /* kills */
};

typedef struct {
    const crash_plan_t *plan;
    const char *folder; /* Redis's */
    GPid redis, server, workers[WORKERS];
    rng_t rng;
} scene_t;

static GPid start_server(const scene_t *self)
{
    if (self->plan->redis_options)
        return stack_start(test_keep(
            g_strdup_printf("--redis %s --workers 0 --heartbeat-timeout 1", redis_url("redis"))));
    g_autofree char *build = g_path_get_dirname(getenv("CARTAL_BIN"));
    g_autofree char *library = g_build_filename(build, "tests", "slow_fsync.so", NULL);
    setenv("LD_PRELOAD", library, true);
    GPid server = stack_start("--workers 0 --heartbeat-timeout 1");
    unsetenv("LD_PRELOAD");
    return server;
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

static void kill_redis(scene_t *self)
{
    if (self->plan->redis_options) {
        stack_kill(self->redis, SIGKILL);
        redis_slow_disk(self->folder, false);
        self->redis = redis_spawn("redis", self->plan->redis_options);
        return;
    }
    g_autofree char *children =
        g_strdup_printf("/proc/%d/task/%d/children", self->server, self->server);
    GPid redis = (GPid)g_ascii_strtoll(read_file(children), NULL, 10);
    ck_assert(redis > 0 && kill(redis, SIGKILL) == 0);
}

static void kill_server(scene_t *self)
{
    stack_kill(self->server, SIGKILL);
    redis_slow_disk(self->folder, false);
    self->server = start_server(self);
}

static void kill_worker(scene_t *self)
{
    GPid *worker = &self->workers[rng_below(&self->rng, WORKERS)];
    stack_kill(*worker, SIGKILL);
    *worker = start_worker();
}

/* The slow disk keeps it going until the kill, or nearly. */
static void begin_rewrite(void)
{
    run_ok("redis-cli -s '%s' BGREWRITEAOF", stack_redis_socket());
}

audit_t crashes_run(const crash_plan_t *plan)
{
    static void (*const kills[])(scene_t *) = {kill_redis, kill_server, kill_worker};
    g_autofree char *own = g_build_filename(getenv("CARTAL_HOME"), "redis", NULL);
    scene_t self = {.plan = plan,
                    .folder = plan->redis_options ? "redis" : own,
                    .rng = rng_seeded(plan->seed, "crashes")};
    self.redis = plan->redis_options ? redis_start("redis", plan->redis_options) : 0;
    self.server = start_server(&self);
    for (size_t i = 0; i < WORKERS; i++)
        self.workers[i] = start_worker();
    /* A disk that is slow half of the time leaves the crowd less to do. */
    size_t between = plan->always_slow ? 15 : 60;
    crowd_import("p", plan->kills * (plan->always_slow ? ITEMS_PER_KILL / 4 : ITEMS_PER_KILL));
    crowd_t *crowd = crowd_start("p", (const char *[]){stack_endpoint(), NULL});

    g_autofree uint32_t *order = rng_permutation(&self.rng, plan->kills);
    for (size_t i = 0; i < plan->kills; i++) {
        crowd_await(crowd, between);
        bool slow = plan->always_slow || order[i] % 6 < 2;
        redis_slow_disk(self.folder, slow);
        if (!plan->redis_options && i % REWRITE_EVERY == 0)
            begin_rewrite();
        /* Over two slow syncs at least, or a kill would not meet every stage of one. */
        pause_up_to(&self.rng, plan->always_slow ? 700 : slow ? 1200 : 100);
        kills[order[i] % 3](&self);
        redis_slow_disk(self.folder, false);
    }
    crowd_await(crowd, between);
    audit_t audit = crowd_finish(crowd);
    await_rounds();
    return audit;
}
