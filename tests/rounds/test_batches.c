/* A round through the service picks what `cartal sample` picks. */
#include "cartography/round/round.h"
#include "tests/support/corpus.h"
#include "tests/support/rounds.h"

#include <signal.h>

PROPERTY_TEST(round_is_sample_with_one_or_four_workers, 2)
{
    stack_start(seed ? "--workers 4" : "--workers 1");
    import_corpus(4 * SHARD_ROWS + 7);
    json_t *first = assert_round_is_sample("-n 30");
    ck_assert(!json_equal(first, assert_round_is_sample("-n 30 --seed 9007199254740991")));
    assert_round_is_sample("-n 5 --top-up 12 --where part=odd --g rbf");
    ck_assert(json_equal(first, run_json(ROUND "-n 30")));
}

TEST(every_strategy_picks_as_it_does_from_files)
{
    stack_start("--workers 2");
    import_corpus(600);
    for (const strategy_t *const *strategy = strategies; *strategy; strategy++)
        assert_round_is_sample(test_keep(
            g_strdup_printf("-n 6 --epochs 3 --target c1 --strategy %s", (*strategy)->name)));
}

PROPERTY_TEST(rounds_take_scores_and_several_labels, 2)
{
    const char *edit = seed ? "s/\"c\\([0-9]\\)\"}/0.\\15}/" : "s/\"c0\"}/[\"c0\", \"c1\"]}/";
    stack_start("");
    corpus_write("classes.jsonl", "s", 90, 3, 1);
    corpus_write("pool.jsonl", "p", 500, 0, 2);
    run_ok("sed '%s' classes.jsonl >seed.jsonl && cartal import p seed.jsonl pool.jsonl", edit);
    assert_round_is_sample("-n 10");
    ck_assert_str_eq(json_string_value(round_field(1, "task")), seed ? "regress" : "multilabel");
    json_t *predictions =
        json_object_get(stack_call("predict", "{'project': 'p', 'ids': ['p1']}"), "predictions");
    json_t *answer = json_object_get(json_array_get(predictions, 0), seed ? "value" : "label");
    ck_assert(seed ? json_is_real(answer) : json_is_array(answer));
}

TEST(later_imports_and_labels_count)
{
    stack_start("");
    import_corpus(300);
    run_ok(ROUND
           "-n 10 | sed 's/}$/, \"label\": \"c1\"}/' >batch.jsonl && cartal label p batch.jsonl");
    corpus_write("more.jsonl", "m", 300, 0, 3);
    run_ok("cartal import p more.jsonl && cat more.jsonl >>pool.jsonl && cat batch.jsonl "
           ">>seed.jsonl");
    assert_round_is_sample("-n 40");
}

TEST(libsvm_rows_are_their_own_features)
{
    stack_start("");
    write_file("seed.svm", "1 1:1 2:0.5\n2 3:1 4:0.5\n1 1:0.7 4:0.1\n2 2:0.1 3:2\n");
    run_ok("cartal import p seed.svm %s",
           write_file("pool.svm", "1:0.1 3:0.9\n1:2\n2:0.5 4:0.5\n"));
    json_t *local =
        run_json("cartal sample --labeled seed.svm --pool pool.svm --strategy margin --json");
    ck_assert_uint_eq(json_array_size(local), 3);
    ck_assert(json_equal(run_json(ROUND "--strategy margin"), local));
}

TEST(a_filter_finds_the_duplicate_that_passes_it)
{
    stack_start("");
    write_file("seed.jsonl", "{\"id\": \"s\", \"text\": \"Good.\", \"label\": \"a\"}\n");
    write_file("pool.jsonl", "{\"id\": \"1\", \"text\": \"Weak paper.\", \"year\": 2020}\n"
                             "{\"id\": \"2\", \"text\": \"weak  paper.\", \"year\": 2021}\n"
                             "{\"id\": \"3\", \"text\": \"WEAK PAPER.\", \"year\": 2021}\n"
                             "{\"id\": \"4\", \"text\": \"good.\", \"year\": 2021}\n");
    run_ok("cartal import p seed.jsonl pool.jsonl");
    json_t *picks = assert_round_is_sample("--where year=2021");
    ck_assert_uint_eq(json_array_size(picks), 1);
    ck_assert_str_eq(row_string(picks, 0, "id"), "2");
    ck_assert_str_eq(row_string(assert_round_is_sample(""), 0, "id"), "1");
}

TEST(one_class_falls_back_and_an_empty_pool_is_a_success)
{
    stack_start("");
    write_file("items.csv",
               "id,text,label\n1,one,a\n2,two,a\n3,three,a\n4,four,\n5,five,\n6,six,\n");
    run_ok("cartal import p items.csv");
    run_t first = run_ok("cartal round p -n 10 -o batch.csv");
    assert_contains(first.err, "random stands in for cal because all labels so far are the same");
    assert_contains(first.err, "exhausted: it has 3 ");
    assert_contains(read_file("batch.csv"), "5,five");
    ck_assert_int_eq(json_integer_value(round_field(1, "picked")), 3);
    ck_assert(json_is_false(round_field(1, "exhausted")));

    run_ok("cartal label p %s", write_file("labels.csv", "id,label\n4,b\n5,b\n6,c\n"));
    ck_assert_str_eq(run_ok(ROUND "-n 10").out, "");
    ck_assert(json_is_true(round_field(2, "exhausted")));
}

TEST(tied_scores_give_one_batch_across_workers_and_a_restart)
{
    /* No word occurs twice, so every score is the same. */
    write_file("seed.jsonl", "{\"id\": \"a\", \"text\": \"yes yes\", \"label\": \"a\"}\n"
                             "{\"id\": \"b\", \"text\": \"no no\", \"label\": \"b\"}\n");
    g_autoptr(GString) pool = g_string_new(NULL);
    for (gunichar letter = 0x4E00; letter < 0x4E00 + 9000; letter++)
        g_string_append_printf(pool, "{\"id\": \"%u\", \"text\": \"\\u%04x\"}\n", letter, letter);
    write_file("pool.jsonl", pool->str);
    GPid server = stack_start("--workers 0 --heartbeat-timeout 1");
    run_ok("cartal import p seed.jsonl pool.jsonl && " ROUND
           "--strategy margin --seed 7 --no-wait");
    OWNED(puppet) *puppet = puppet_new("puppet");
    puppet_work_until(puppet, "scan");
    stack_kill(server, SIGKILL);

    stack_start("--workers 4 --heartbeat-timeout 3");
    json_t *resumed = run_json("cartal rounds wait p 1 --json");
    ck_assert_double_eq(row_number(resumed, 0, "score"), row_number(resumed, 19, "score"));
    ck_assert(json_equal(resumed, run_json(SAMPLE "--strategy margin --seed 7")));
    ck_assert(!json_equal(resumed, run_json(ROUND "--strategy margin --seed 8")));
    assert_round_is_sample("--seed 7");
    ck_assert_int_eq(json_integer_value(json_object_get(round_field(1, "options"), "seed")), 7);
    ck_assert_int_eq(json_integer_value(round_field(1, "attempts")), 2);
}

TEST(a_batch_may_span_pages)
{
    stack_start("");
    import_corpus(1200);
    ck_assert_uint_eq(json_array_size(assert_round_is_sample("-n 1100 --strategy margin")), 1100);
}

static size_t count_fetches(void)
{
    return (size_t)g_ascii_strtoull(run("grep -c worker_fetch stack.log").out, NULL, 10);
}

TEST(a_worker_without_memory_reads_its_disk_and_mends_damage_there)
{
    g_setenv("CARTAL_LOG", "debug", TRUE);
    stack_start("--worker-memory 0");
    import_corpus(2 * SHARD_ROWS);
    json_t *picks = assert_round_is_sample("");
    size_t fetches = count_fetches();
    ck_assert_uint_gt(fetches, 0);
    stack_stop();
    stack_start("--worker-memory 0");
    ck_assert(json_equal(picks, run_json(ROUND)));
    ck_assert_uint_eq(count_fetches(), fetches);

    run_ok("for f in $CARTAL_HOME/features/*; do printf x | dd of=$f bs=1 seek=900 conv=notrunc; "
           "done");
    ck_assert(json_equal(picks, run_json(ROUND)));
    ck_assert_uint_gt(count_fetches(), fetches);
}

TEST(a_disk_cache_keeps_to_its_size)
{
    stack_start("--workers 0");
    GPid worker =
        stack_spawn("cartal worker --connect %s --cache cache --cache-size 1", stack_endpoint());
    import_corpus(4 * SHARD_ROWS);
    run_ok(ROUND);
    double bytes = g_ascii_strtod(run_ok("cat cache/* | wc -c").out, NULL);
    ck_assert(bytes > 0 && bytes <= 1 << 20);
    ck_assert_int_eq(stack_kill(worker, SIGTERM), 0);
}
