/* Workers and servers that are slow, stop, hang, lie or die in the middle of a round. */
#include "proto/params.h"
#include "tests/support/corpus.h"
#include "tests/support/rounds.h"

#include <signal.h>

#define WAIT "cartal rounds wait p 1 --json"

static GPid start_worker(void)
{
    return stack_spawn("cartal worker --connect %s --cache-size 0", stack_endpoint());
}

/* A server without workers, and round 1 of "p" in its queue. */
static void queue_round(const char *options, size_t n_pool)
{
    stack_start(test_keep(g_strconcat("--workers 0 ", options, NULL)));
    import_corpus(n_pool);
    run_ok(ROUND "--no-wait");
}

static void assert_first_round_is_sample(void)
{
    ck_assert(json_equal(run_json(WAIT), run_json(SAMPLE)));
}

static void assert_round_fails(const char *reason)
{
    run_t result = run(WAIT);
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, reason);
    ck_assert(round_is(1, "failed"));
}

TEST(a_silent_workers_job_goes_to_another_and_its_late_result_is_ignored)
{
    queue_round("--heartbeat-timeout 2", 300);
    OWNED(puppet) *late = puppet_new("late"), *heir = puppet_new("heir");
    puppet_work_until(late, "select");
    puppet_work_until(heir, "select");
    assert_contains(read_file("stack.log"), "worker late stopped answering");

    /* If this counted, the round would fail. */
    puppet_work(late);
    g_ptr_array_set_size(late->done->frames, 0);
    puppet_beat(heir);
    client_start(late->client, "worker_poll",
                 json_pack("{s:s, s:[], s:O}", "worker", "late", "can", "done", late->done->head),
                 NULL, NULL);
    wait_for(count_workers() == 2);
    ck_assert(round_is(1, "running"));
    puppet_work(heir);
    puppet_poll(heir);
    assert_first_round_is_sample();
}

TEST(a_worker_that_is_stopped_and_continued_rejoins)
{
    stack_start("--workers 0 --heartbeat-timeout 2");
    import_corpus(300);
    GPid paused = start_worker();
    wait_for(count_workers() == 1);
    kill(paused, SIGSTOP);
    run_ok(ROUND "--no-wait");
    GPid other = start_worker();
    assert_first_round_is_sample();
    stack_kill(other, SIGTERM);
    kill(paused, SIGCONT);
    assert_round_is_sample("--seed 1");
    ck_assert_int_eq(stack_kill(paused, SIGTERM), 0);
}

TEST(a_job_without_progress_is_taken_from_a_live_worker)
{
    queue_round("--job-timeout 2", 300);
    OWNED(puppet) *hung = puppet_new("hung");
    puppet_work_until(hung, "fit");
    ck_assert(!params_flag(puppet_beat(hung), "canceled"));
    wait_for(params_flag(puppet_beat(hung), "hung"));
    GPid worker = start_worker();
    assert_first_round_is_sample();
    stack_kill(worker, SIGTERM);
}

TEST(a_job_that_kills_worker_after_worker_fails_with_a_reason)
{
    queue_round("--heartbeat-timeout 1", 50);
    for (const char *const *name = (const char *[]){"a", "b", "c", NULL}; *name; name++) {
        OWNED(puppet) *victim = puppet_new(*name);
        puppet_work_until(victim, "count");
    }
    assert_round_fails(
        "the count job was given up after 3 tries; last, worker c stopped answering");
}

TEST(a_job_that_kills_the_only_worker_fails_with_a_reason)
{
    queue_round("--heartbeat-timeout 0.5", 50);
    OWNED(puppet) *victim = puppet_new("only");
    puppet_work_until(victim, "count");
    assert_round_fails("no worker is left for the count job: worker only stopped answering");
}

/* Opening a pipe that nobody writes to never returns. */
TEST(a_job_that_hangs_real_workers_ends_them_and_fails)
{
    stack_start("--job-timeout 1 --heartbeat-timeout 5");
    import_corpus(50);
    run_ok("mkfifo words.txt && " ROUND "--encoder words.txt --no-wait");
    assert_round_fails("given up after 3 tries; last, worker local-1 made no progress");
    assert_contains(read_file("stack.log"), "job_hung");
    assert_round_is_sample("");
}

TEST(a_local_worker_that_dies_is_replaced)
{
    GPid server = stack_start("");
    import_corpus(50);
    wait_for(count_workers() == 1);
    run_ok("kill -KILL $(cut -d' ' -f2 /proc/%d/task/%d/children)", server, server);
    assert_round_is_sample("");
    assert_contains(read_file("stack.log"), "\"reason\":\"died\"");
}

PROPERTY_TEST(a_damaged_result_fails_the_round_and_not_the_server, 4)
{
    const char *kinds[] = {"count", "fit", "scan", "select"};
    queue_round("", 50);
    OWNED(puppet) *liar = puppet_new("liar");
    puppet_work_until(liar, kinds[seed]);
    puppet_work(liar);
    g_ptr_array_set_size(liar->done->frames, 0);
    g_ptr_array_add(liar->done->frames, g_bytes_new("nonsense", 8));
    puppet_poll(liar);
    assert_round_fails(seed == 1 ? "gave no model" : "damaged");
}

TEST(a_worker_cannot_pick_a_labeled_item)
{
    queue_round("", 50);
    OWNED(puppet) *liar = puppet_new("liar");
    puppet_work_until(liar, "select");
    puppet_work(liar);
    OWNED(ranking) *ranking = UNPACKED(ranking, liar->done->frames, 0, &(err_t){0});
    ranking->picks[3].row = 0;
    g_ptr_array_set_size(liar->done->frames, 0);
    g_ptr_array_add(liar->done->frames, PACKED(ranking_pack, ranking));
    puppet_poll(liar);
    assert_round_fails("picked row 0");
}

TEST(workers_join_and_leave_during_a_scan)
{
    queue_round("", 3 * SHARD_ROWS);
    OWNED(puppet) *leaver = puppet_new("leaver");
    puppet_work_until(leaver, "scan");
    GPid joiner = start_worker();
    wait_for(count_workers() == 2);
    stack_call("worker_leave", "{'worker': 'leaver'}");
    assert_first_round_is_sample();
    ck_assert_int_eq(json_integer_value(round_field(1, "attempts")), 1);
    stack_kill(joiner, SIGTERM);
}

PROPERTY_TEST(a_running_round_ends_when_canceled_or_its_project_is_deleted, 2)
{
    queue_round("", 50);
    OWNED(puppet) *puppet = puppet_new("puppet");
    puppet_work_until(puppet, "fit");
    stack_call(seed ? "project_delete" : "round_cancel", "{'project': 'p'}");
    wait_for(params_flag(puppet_beat(puppet), "canceled"));
    assert_contains(run(WAIT).err, seed ? "no project" : "round 1 was canceled");
    GPid worker = start_worker();
    import_corpus(50);
    assert_round_is_sample("");
    stack_kill(worker, SIGTERM);
}

TEST(a_second_server_takes_over_and_the_first_cannot_publish)
{
    GPid first = stack_start("--workers 0");
    import_corpus(300);
    run_ok(ROUND "--no-wait");
    OWNED(puppet) *puppet = puppet_new("puppet");
    puppet_work_until(puppet, "select");
    puppet_work(puppet);
    kill(first, SIGSTOP);

    GPid second =
        stack_spawn("cartal serve --redis unix://%s --bind ipc://second.sock --heartbeat-timeout 3",
                    stack_redis_socket());
    wait_for(g_file_test("second.sock", G_FILE_TEST_EXISTS));
    const char *show = "cartal rounds show p 1 --json --server ipc://second.sock";
    ck_assert(json_equal(run_json(WAIT " --server ipc://second.sock"), run_json(SAMPLE)));
    const char *record = run_ok("%s", show).out;
    assert_contains(record, "\"attempts\": 2");

    kill(first, SIGCONT);
    puppet_poll(puppet);
    wait_for(strstr(read_file("stack.log"), "\"code\":\"canceled\""));
    ck_assert_str_eq(run_ok("%s", show).out, record);
    ck_assert_int_eq(stack_kill(second, SIGTERM), 0);
}

TEST(a_round_outlasts_a_stop_of_the_server_and_a_crash_of_redis)
{
    queue_round("", 300);
    OWNED(puppet) *before = puppet_new("before");
    puppet_work_until(before, "fit");
    stack_stop();
    GPid server = stack_start("--workers 0");
    ck_assert(round_is(1, "queued"));

    OWNED(puppet) *after = puppet_new("after");
    puppet_work_until(after, "fit");
    run_ok("kill -KILL $(cat /proc/%d/task/%d/children)", server, server);
    GPid worker = start_worker();
    stack_call("worker_leave", "{'worker': 'after'}");
    assert_first_round_is_sample();
    stack_kill(worker, SIGTERM);
}

TEST(a_slow_round_holds_nothing_up_and_retrains_merge)
{
    queue_round("--heartbeat-timeout 600", 300);
    OWNED(puppet) *slow = puppet_new("slow");
    puppet_work_until(slow, "select");
    puppet_work(slow);
    run_ok(ROUND "--no-wait --strategy margin --seed 5");
    puppet_work_until(slow, "select");

    json_t *ranking = run_json(SAMPLE "-n 20");
    for (size_t i = 0; i < 50; i++) {
        json_t *items = json_object_get(
            stack_call("next", "{'project': 'p', 'annotator': 'a', 'n': 1}"), "items");
        const char *id = row_string(items, 0, "id");
        ck_assert(i >= 20 || g_str_equal(id, row_string(ranking, i, "id")));
        stack_call("label",
                   "{'project': 'p', 'annotator': 'a', 'labels': [{'id': '%s', 'label': 'c0'}]}",
                   id);
    }
    ck_assert_int_eq(params_int(stack_call("predict", "{'project': 'p', 'ids': ['p0']}"), "round"),
                     1);
    json_t *status = stack_call("status", "{'project': 'p'}");
    ck_assert_int_eq(params_int(status, "waiting_rounds"), 2);
    ck_assert_int_eq(params_int(json_object_get(status, "running"), "round"), 2);
    wait_for(g_strcmp0(params_string(round_field(2, "progress"), "stage"), "choosing") == 0);

    puppet_work(slow);
    puppet_work_until(slow, "select");
    puppet_work(slow);
    puppet_poll(slow);
    wait_for(round_is(3, "done"));
    ck_assert(json_is_true(round_field(3, "automatic")));
    ck_assert_int_eq(json_integer_value(round_field(3, "labeled")), 140);
    ck_assert(json_equal(round_field(3, "options"), round_field(2, "options")));
    ck_assert_int_eq(params_int(stack_call("status", "{'project': 'p'}"), "waiting_rounds"), 0);
}

TEST(projects_take_turns)
{
    stack_start("--workers 0");
    import_corpus(50);
    for (int shard = 0; shard < 100; shard++)
        stack_call("import", "{'project': 'large', 'items': [{'text': 'item %d'}]}", shard);
    run_ok("cartal round large --no-wait");
    OWNED(puppet) *puppet = puppet_new("puppet");
    puppet_work_until(puppet, "count");
    run_ok(ROUND "--no-wait");
    wait_for(round_field(1, "progress"));
    do {
        puppet_work(puppet);
        g_usleep(50 * G_TIME_SPAN_MILLISECOND);
    } while (puppet_poll(puppet) && !round_is(1, "done"));
    ck_assert_int_eq(params_int(stack_call("status", "{'project': 'large'}"), "round"), 0);
}

TEST(a_learner_needs_its_worker)
{
    stack_start("");
    import_corpus(50);
    run_ok(ROUND "--learner some-bert --no-wait");
    assert_round_fails("needs the PyTorch worker");
}
