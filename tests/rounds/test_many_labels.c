/* Projects with so many labels that a round keeps only what has changed. */
#include "proto/params.h"
#include "tests/support/corpus.h"
#include "tests/support/redis.h"
#include "tests/support/rounds.h"

static void start_with_labels(void)
{
    redis_start("r", "--auto-aof-rewrite-percentage 0");
    stack_start(test_keep(g_strdup_printf("--redis %s", redis_url("r"))));
    corpus_write("seed.jsonl", "s", 2500, 3, 1);
    corpus_write("pool.jsonl", "p", 200, 0, 2);
    run_ok("cartal import p seed.jsonl pool.jsonl && cartal project set p --retrain-every 0");
}

static size_t log_size(void)
{
    return g_ascii_strtoull(run_ok("cat r/appendonlydir/*.aof | wc -c").out, NULL, 10);
}

static void label(const char *annotator, const char *id, const char *value)
{
    stack_call("label",
               "{'project': 'p', 'annotator': '%s', 'labels': [{'id': '%s', 'label': '%s'}]}",
               annotator, id, value);
}

static json_t *last_map_page(int round)
{
    return stack_call("round_map", "{'project': 'p', 'round': %d, 'cursor': 2400}", round);
}

TEST(a_round_writes_what_changed_and_a_new_server_reads_it_whole)
{
    start_with_labels();
    run_ok(ROUND);
    label("ann", "p1", "c1");
    label("ann", "s2499", "other");
    label("ann", "p2", "c1");
    label("bob", "p2", "c2");
    stack_call("skip", "{'project': 'p', 'annotator': 'ann', 'ids': ['p3']}");
    stack_call("retract", "{'project': 'p', 'annotator': 'ann', 'ids': ['p1']}");
    label("ann", "p4", "c0");
    size_t before = log_size();
    json_t *picks = run_json(ROUND "--seed 1");
    ck_assert_uint_lt(log_size() - before,
                      20000); /* the labels alone have 27,000, the map 70,000 */
    json_t *page = last_map_page(2);
    const json_t *items = json_object_get(page, "items");
    ck_assert_uint_eq(json_array_size(items), 101);
    ck_assert_str_eq(row_string(items, 99, "label"), "other");
    ck_assert_str_eq(row_string(items, 100, "id"), "p4");

    stack_stop();
    stack_start(test_keep(g_strdup_printf("--redis %s", redis_url("r"))));
    ck_assert(json_equal(last_map_page(2), page));
    ck_assert(json_equal(run_json(ROUND "--seed 1"), picks));
    ck_assert_uint_eq(json_array_size(json_object_get(last_map_page(1), "items")), 100);
}

TEST(a_map_says_when_the_pool_has_changed_under_it)
{
    start_with_labels();
    run_ok(ROUND);
    corpus_write("more.jsonl", "m", 500, 0, 3);
    run_ok("cartal import p more.jsonl && " ROUND);
    assert_contains(
        params_string(stack_call("round_map", "{'project': 'p', 'round': 1}"), "notice"),
        "the pool has changed");
    ck_assert(!params_string(stack_call("round_map", "{'project': 'p'}"), "notice"));
}
