/* The commands that run the stack and follow its rounds. */
#include "tests/support/rounds.h"

static void assert_fails(int status, const char *command, const char *message)
{
    run_t result = run("%s", command);
    ck_assert_msg(result.status == status, "%s gave %d: %s", command, result.status, result.err);
    assert_contains(result.err, message);
}

/* One shell, so that the stack is stopped whatever fails. */
TEST(labels_and_rounds_survive_down_and_up)
{
    write_file("items.csv",
               "id,text,label\n1,good work,a\n2,poor work,b\n3,good paper,\n4,poor paper,\n");
    write_file("labels.csv", "id,label\n3,a\n");
    run_t result = run_ok(
        "export CARTAL_HOME=$PWD/$(printf 'long%%.0s' $(seq 40)); trap 'cartal down' EXIT; set -e;"
        "cartal up --workers 2 | cat; cartal up; cartal workers; cartal import p items.csv;"
        "cartal round p >before; cartal label p labels.csv; cartal down; cartal down;"
        "! cartal status p; cartal up; cartal status p --json; cartal rounds wait p | cmp - "
        "before");
    assert_contains(result.out, "local-2");
    assert_contains(result.out, "\"labeled\": 3");
    assert_contains(result.err, "already runs");
    assert_contains(result.err, "start one with `cartal up`");
}

TEST(up_gives_the_servers_own_error_and_leaves_nothing_running)
{
    assert_fails(2, "cartal up --bind tcp://0.0.0.0:7733", "needs --curve-key");
    assert_fails(2, "cartal up --redis nonsense", "a Redis URL is");
    assert_fails(1, "cartal up --bind ipc://no/such/folder", "cannot listen");
    assert_fails(1, "cartal up --home /dev/null/home", "cannot use the folder");
    assert_fails(2, "cartal worker --connect nonsense", "tcp://HOST:PORT");
    stack_start("--workers 0");
    assert_fails(1, "cartal serve", "already runs");
}

TEST(rounds_are_listed_shown_and_canceled)
{
    stack_start("--workers 0");
    import_corpus(50);
    assert_fails(1, "cartal rounds show p", "no round yet");
    for (int round = 1; round <= 3; round++)
        ck_assert_double_eq(row_number(run_json(ROUND "--no-wait --seed %d", round), 0, "round"),
                            round);
    run_ok("cartal rounds cancel p 1 && cartal rounds cancel p 1 && cartal rounds cancel p");
    json_t *rounds = run_json("cartal rounds p --json");
    ck_assert_str_eq(row_string(rounds, 0, "state"), "canceled");
    ck_assert_str_eq(row_string(rounds, 1, "state"), "queued");
    ck_assert_str_eq(row_string(rounds, 2, "state"), "canceled");
    ck_assert_double_eq(
        row_number(run_json("cartal rounds p --json --before 3 --limit 1"), 0, "round"), 2);

    stack_stop();
    stack_start("");
    json_t *picks = run_json("cartal rounds wait p 2 --json");
    const char *shown = run_ok("cartal rounds show p 2").out;
    assert_contains(shown, "options.seed");
    assert_contains(shown, "seconds.scan");
    assert_contains(shown, row_string(picks, 19, "id"));
    assert_fails(1, "cartal rounds cancel p 2", "ended already");
}

TEST(a_wrong_round_is_refused_and_not_queued)
{
    stack_start("");
    import_corpus(5);
    assert_fails(2, "cartal round p --strategy best", "unknown strategy");
    assert_fails(2, "cartal round p -n 5 --top-up 2", "at least the count");
    assert_fails(2, "cartal round p --where part", "KEY=VALUE");
    assert_fails(2, "cartal round p --no-wait -o batch.csv", "no batch to write");
    assert_fails(2, "cartal rounds show p last", "ROUND");
    assert_fails(1, "cartal rounds wait p 4", "no round 4");
    assert_fails(1, "cartal round q", "no project 'q'");
    ck_assert_str_eq(run_ok("cartal rounds p --json").out, "");
}
