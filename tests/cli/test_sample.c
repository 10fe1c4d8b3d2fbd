#include "tests/support/corpus.h"
#include "tests/support/run.h"

#include <stdlib.h>

#define SAMPLE "cartal sample --labeled seed.jsonl --pool pool.jsonl "

static void write_corpus(void)
{
    corpus_write("seed.jsonl", "s", 90, 3, 1);
    corpus_write("pool.jsonl", "p", 5000, 0, 2);
}

TEST(a_batch_is_ranked_and_the_same_on_any_number_of_threads)
{
    write_corpus();
    json_t *picks = run_json("CARTAL_THREADS=1 " SAMPLE "-n 12 --json");
    ck_assert_uint_eq(json_array_size(picks), 12);
    for (size_t i = 0; i < 12; i++) {
        ck_assert_double_eq(row_number(picks, i, "rank"), (double)i + 1);
        ck_assert(row_string(picks, i, "id")[0] == 'p');
        assert_contains(read_file("pool.jsonl"), row_string(picks, i, "text"));
    }
    ck_assert(json_equal(picks, run_json("CARTAL_THREADS=4 " SAMPLE "-n 12 --json")));
    ck_assert(!json_equal(picks, run_json(SAMPLE "-n 12 --seed 1 --json")));
}

TEST(where_filters_and_top_up_marks_its_items)
{
    write_corpus();
    json_t *picks = run_json(SAMPLE "-n 5 --top-up 9 --where part=odd --json");
    ck_assert_uint_eq(json_array_size(picks), 9);
    for (size_t i = 0; i < 9; i++) {
        ck_assert_int_eq(strtol(row_string(picks, i, "id") + 1, NULL, 10) % 2, 1);
        ck_assert(json_is_true(json_object_get(json_array_get(picks, i), "top_up")) == (i >= 5));
    }
    run_t none = run_ok(SAMPLE "--where part=none");
    ck_assert_str_eq(none.out, "");
    assert_contains(none.err, "--where");
}

TEST(duplicates_and_labeled_texts_are_not_picked)
{
    write_file("seed.csv", "id,text,label\n1,Nice work.,good\n2,Poor work.,bad\n");
    write_file("pool.csv", "id,text\n3,Weak paper.\n4,weak  paper.\n5,NICE WORK.\n2,Poor work.\n"
                           "1,Other work.\n");
    run_t result =
        run_ok("cartal sample --labeled seed.csv --pool pool.csv -n 9 --json | cut -d, -f2");
    ck_assert_str_eq(result.out, " \"id\": \"3\"\n");
    assert_contains(result.err, "exhausted");
    assert_contains(result.err, "pool.csv: line 6: skipped");
}

TEST(one_class_falls_back_and_says_why)
{
    corpus_write("seed.jsonl", "s", 3, 1, 1);
    corpus_write("pool.jsonl", "p", 7, 0, 2);
    assert_contains(run_ok(SAMPLE "-n 4").err, "all labels so far are the same");
    ck_assert_uint_eq(json_array_size(run_json(SAMPLE "-n 4 --json")), 4);
    assert_contains(run_ok("cartal sample --pool - <pool.jsonl").err, "no labels");
}

TEST(blank_rows_are_reported_and_unknown_words_come_last)
{
    corpus_write("seed.jsonl", "s", 40, 2, 1);
    corpus_write("normal.jsonl", "p", 5, 0, 2);
    write_file("odd.jsonl", "{\"id\":\"a\",\"text\":\"\"}\n{\"id\":\"b\",\"text\":\" \"}\n"
                            "{\"id\":\"c\"}\n{\"id\":\"unknown\",\"text\":\"Xyqqw wwycx.\"}\n");
    run_ok("cat odd.jsonl normal.jsonl >pool.jsonl");
    json_t *picks = run_json(SAMPLE "-n 10 --json");
    ck_assert_uint_eq(json_array_size(picks), 6);
    ck_assert_str_eq(row_string(picks, 5, "id"), "unknown");
    assert_contains(run_ok(SAMPLE).err, "line");
}

TEST(a_written_batch_can_be_labeled_and_given_back)
{
    write_corpus();
    json_t *first = run_json(SAMPLE "-n 3 -o batch.csv --json");
    run_ok("sed -i '2,$s/,\\r\\?$/,c1/' batch.csv");
    run_t second = run_ok(SAMPLE "--labeled batch.csv -n 5000 --strategy margin --json");
    for (size_t i = 0; i < 3; i++)
        ck_assert_ptr_null(strstr(second.out, row_string(first, i, "text")));
}

TEST(texts_whose_labels_tie_are_left_out)
{
    write_file("seed.csv", "text,label\nfine,a\nFine,b\npoor,b\npoor,b\nPoor,a\n");
    write_file("pool.txt", "fine\nfair\n");
    run_t result = run_ok("cartal sample --labeled seed.csv --pool pool.txt");
    assert_contains(result.err, "disagree: 1 text");
    assert_contains(result.err, "all labels so far are the same");
    ck_assert_ptr_null(strstr(result.out, "fine"));
}

TEST(control_characters_never_reach_the_terminal)
{
    write_file("pool.jsonl", "{\"text\": \"red \\u001b[31m\\nalert\"}\n");
    assert_contains(run_ok("cartal sample --pool pool.jsonl").out, "red \\u001b[31m\\nalert");
}

TEST(wrong_calls_exit_with_2_and_bad_files_with_1)
{
    write_corpus();
    const char *const wrong[] = {
        "-n 0",  "-n many",         "--strategy best", "--g tree",          "--no-such",
        "extra", "-n 5 --top-up 3", "--where part",    "--features vectors"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        ck_assert_msg(run(SAMPLE "%s", wrong[i]).status == 2, "%s", wrong[i]);
    ck_assert_int_eq(run("cartal sample").status, 2);
    ck_assert_int_eq(run("cartal simple").status, 2);

    run_t broken = run("echo '{\"text\": ' >>pool.jsonl; " SAMPLE);
    ck_assert_int_eq(broken.status, 1);
    ck_assert_str_eq(broken.out, "");
    assert_contains(broken.err, "pool.jsonl");
    assert_contains(broken.err, "5001");
    ck_assert_int_eq(run("cartal sample --pool absent.csv").status, 1);
}
