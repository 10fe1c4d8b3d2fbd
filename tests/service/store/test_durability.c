/* What the service does when Redis, a server or a worker fails. See docs/durability.md. */
#include "proto/params.h"
#include "tests/support/crashes.h"
#include "tests/support/redis.h"

#include <signal.h>

static GPid serve_on(const char *redis)
{
    return stack_start(test_keep(g_strdup_printf("--redis %s --workers 0", redis_url(redis))));
}

/* One attempt, where the other helpers would retry. */
static err_t label_once(const char *id)
{
    err_t err = {0};
    OWNED(client) *client =
        client_new(&(client_options_t){.endpoint = stack_endpoint(), .retry = 0.2}, &err);
    json_t *params =
        json_pack("{s:s, s:[{s:s, s:s}]}", "project", "p", "labels", "id", id, "label", "x");
    json_auto_t *result = client_call(client, "label", params, &err);
    return result ? (err_t){0} : err;
}

static bool is_told_to_retry(const char *cause)
{
    err_t err = label_once("1");
    return err.code == ERR_UNAVAILABLE && strstr(err.message, cause) &&
           strstr(err.message, "retry");
}

static int64_t labeled(void)
{
    return params_int(stack_call("status", "{'project': 'p'}"), "labeled");
}

TEST(kills_under_load_lose_and_double_nothing)
{
    audit_t audit = crashes_run(&(crash_plan_t){.seed = 1, .kills = 12, .redis_options = ""});
    assert_flawless(audit);
}

TEST(labels_and_leases_survive_down_and_up)
{
    const char *home = "--home 'a home, 100% odd'";
    write_file("items.csv", "id,text,label\na,first,x\nb,second,\nc,third,\n");
    write_file("labels.csv", "id,label\nb,y\n");
    run_t session = run("set -e; trap \"cartal down %1$s\" EXIT; cartal up --workers 0 %1$s >&2;"
                        "cartal import p items.csv %1$s >&2; cartal label p labels.csv %1$s >&2;"
                        "cartal next p --annotator ana %1$s >&2; cartal down %1$s;"
                        "cartal up --workers 0 %1$s >&2; cartal export p --format csv %1$s;"
                        "cartal next p --annotator ben %1$s",
                        home);
    ck_assert_msg(session.status == 0, "%s", session.err);
    ck_assert_str_eq(session.out, "id,text,label\na,first,x\nb,second,y\nc,third,\n");
    assert_contains(session.err, "all that is left is leased");
}

TEST(a_project_command_without_a_stack_says_how_to_start_one)
{
    run_t result = run("cartal status p");
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, "cartal up");
}

TEST(settings_that_can_lose_labels_are_named)
{
    redis_start("safe", "");
    serve_on("safe");
    stack_stop();
    ck_assert(!strstr(read_file("stack.log"), "can lose labels"));

    redis_start("risky", "--appendfsync everysec --maxmemory-policy allkeys-lru");
    serve_on("risky");
    assert_contains(read_file("stack.log"), "this Redis can lose labels: appendfsync is everysec");
    assert_contains(read_file("stack.log"), "maxmemory-policy is allkeys-lru");
}

TEST(two_servers_share_one_redis)
{
    redis_start("redis", "");
    serve_on("redis");
    stack_spawn("cartal serve --home second --redis %s --workers 0", redis_url("redis"));
    wait_for(run("cartal projects --home second").status == 0);
    run_ok("seq 3000 | cartal import q - --format lines --home second &"
           "seq 2001 5000 | cartal import q - --format lines && wait $!");
    ck_assert_int_eq(params_int(stack_call("status", "{'project': 'q'}"), "items"), 5000);

    crowd_import("p", 5000);
    crowd_t *crowd =
        crowd_start("p", (const char *[]){stack_endpoint(), "ipc://second/server.sock", NULL});
    crowd_await(crowd, 500);
    audit_t audit = crowd_finish(crowd);
    assert_flawless(audit);
}

TEST(service_resumes_after_redis_was_down_and_loading)
{
    GPid redis = redis_start("redis", "");
    serve_on("redis");
    crowd_import("p", 10);
    ck_assert_int_eq(label_once("0").code, ERR_NONE);
    /* Something to load, of many commands. */
    run_ok("seq 20000 | sed 's/.*/SET & &/' | redis-cli -s redis/redis.sock --pipe");
    stack_kill(redis, SIGKILL);
    wait_for(is_told_to_retry("cannot reach Redis"));

    redis_spawn("redis", "--key-load-delay 1000 --loading-process-events-interval-bytes 1024");
    wait_for(is_told_to_retry("Redis is loading"));
    redis_ask("redis", "CONFIG SET key-load-delay 0");
    wait_for(label_once("1").code == ERR_NONE);
    ck_assert_int_eq(labeled(), 2);
}

TEST(a_full_redis_refuses_changes_and_still_exports_and_deletes)
{
    redis_start("redis", "");
    serve_on("redis");
    crowd_import("p", 10);
    crowd_import("old", 10);
    redis_ask("redis", "CONFIG SET maxmemory 1");
    ck_assert(is_told_to_retry("out of memory"));
    ck_assert_int_eq(labeled(), 0);
    ck_assert_uint_eq(json_array_size(run_json("cartal export p")), 10);
    run_ok("cartal project delete old");

    redis_ask("redis", "CONFIG SET maxmemory 0");
    ck_assert_int_eq(label_once("1").code, ERR_NONE);
    ck_assert_int_eq(labeled(), 1);
}

TEST(a_password_and_a_database_come_from_the_url)
{
    int port = free_port();
    redis_spawn("redis", test_keep(g_strdup_printf("--port %d --requirepass 'p@ss'", port)));
    run_t refused = run("cartal serve --workers 0 --redis redis://:wrong@127.0.0.1:%d", port);
    ck_assert_int_eq(refused.status, 1);
    assert_contains(refused.err, "refused the user or the password");

    stack_start(
        test_keep(g_strdup_printf("--workers 0 --redis redis://:p%%40ss@127.0.0.1:%d/3", port)));
    crowd_import("p", 1);
    ck_assert_str_eq(redis_ask("redis", "-a p@ss -n 3 SMEMBERS cartal:projects"), "p\n");
    ck_assert(!strstr(read_file("stack.log"), "p%40ss"));
}

TEST(a_project_in_a_newer_format_is_refused_by_name)
{
    redis_start("redis", "");
    serve_on("redis");
    redis_ask("redis", "EVAL 'redis.call(\"SET\", \"cartal:{p}\", cmsgpack.pack({format = 2}))' 0");
    run_t result = run("cartal status p");
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, "stored in format 2, and this cartal reads format 1");
}
