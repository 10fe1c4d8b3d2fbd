/* make test-failover: a master, two replicas and three sentinels, and a kill -9 of the master while
 * a crowd labels. */
#include "tests/support/crowd.h"
#include "tests/support/redis.h"

#include <signal.h>
#include <stdio.h>

static const char *const replicas[] = {"replica0", "replica1"};

static GPid start_redis(int port)
{
    GPid master = redis_start(
        "master", test_keep(g_strdup_printf("--port %d --repl-diskless-sync-delay 0", port)));
    for (size_t i = 0; i < G_N_ELEMENTS(replicas); i++) {
        g_autofree char *options = g_strdup_printf(
            "--port %d --replicaof 127.0.0.1 %d --repl-diskless-sync-delay 0", free_port(), port);
        redis_start(replicas[i], options);
        wait_for(strstr(redis_ask(replicas[i], "INFO replication"), "master_link_status:up"));
    }
    return master;
}

/* Returns their URL. */
static const char *start_sentinels(int master_port)
{
    int ports[3];
    for (size_t i = 0; i < G_N_ELEMENTS(ports); i++) {
        g_autofree char *name = g_strdup_printf("sentinel%zu.conf", i);
        g_autofree char *settings = g_strdup_printf("bind 127.0.0.1\nport %d\n"
                                                    "sentinel monitor main 127.0.0.1 %d 2\n"
                                                    "sentinel down-after-milliseconds main 1000\n"
                                                    "sentinel failover-timeout main 3000\n",
                                                    ports[i] = free_port(), master_port);
        stack_spawn("redis-server %s --sentinel", write_file(name, settings));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(ports); i++)
        wait_for(
            strstr(run("redis-cli -p %d INFO sentinel", ports[i]).out, "slaves=2,sentinels=3"));
    return test_keep(g_strdup_printf("redis+sentinel://127.0.0.1:%d,127.0.0.1:%d,127.0.0.1:%d/main",
                                     ports[0], ports[1], ports[2]));
}

/* A replica with a password that the master does not know cannot connect again. */
static void set_replicas_password(const char *password)
{
    for (size_t i = 0; i < G_N_ELEMENTS(replicas); i++)
        redis_ask(replicas[i], "CONFIG SET masterauth '%s'", password);
}

static audit_t fail_over(int wait_replicas, bool cut_off)
{
    int port = free_port();
    GPid master = start_redis(port);
    stack_start(test_keep(g_strdup_printf("--redis %s --wait-replicas %d --workers 1",
                                          start_sentinels(port), wait_replicas)));
    crowd_import("p", 50000);
    crowd_t *crowd = crowd_start("p", (const char *[]){stack_endpoint(), NULL});
    crowd_await(crowd, 1000);
    if (cut_off) {
        set_replicas_password("unknown");
        redis_ask("master", "CLIENT KILL TYPE replica");
        g_usleep(G_USEC_PER_SEC);
    }
    stack_kill(master, SIGKILL);
    set_replicas_password("");
    crowd_await(crowd, 1000);
    audit_t audit = crowd_finish(crowd);
    printf("--wait-replicas %d, replicas %s: %zu acknowledged, %zu lost, %zu counted twice, "
           "longest wait %.1f s\n",
           wait_replicas, cut_off ? "cut off for 1 s" : "connected", audit.acknowledged, audit.lost,
           audit.doubled, audit.longest_wait);
    fflush(stdout);
    return audit;
}

PROPERTY_TEST(waiting_for_a_replica_loses_nothing, 2)
{
    audit_t audit = fail_over(1, seed == 1);
    assert_flawless(audit);
}

TEST(without_waiting_the_service_resumes)
{
    audit_t audit = fail_over(0, false);
    ck_assert_uint_eq(audit.doubled, 0);
}

TEST(without_waiting_a_lagging_replica_loses_labels)
{
    ck_assert_uint_gt(fail_over(0, true).lost, 0);
}
