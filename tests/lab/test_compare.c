#include "cartography/stats/inference.h"
#include "sampler/formats/npy.h"
#include "tests/support/corpus.h"
#include "tests/support/stack.h"

#define SMALL "cartal compare --train train.jsonl --initial 12 --batch 8 --rounds 3 "

static size_t count_lines(const char *path)
{
    g_auto(GStrv) lines = g_strsplit(read_file(path), "\n", -1);
    return g_strv_length(lines) - 1;
}

TEST(compare_reports_curves_tests_and_overlaps_in_every_form)
{
    corpus_write("train.jsonl", "t", 300, 3, 0);
    json_t *rows = run_json(SMALL "--seeds 3 --json --csv curves.csv --report report.html");
    ck_assert_str_eq(row_string(rows, 0, "strategy"), "cal");
    ck_assert_str_eq(row_string(rows, 0, "baseline"), "random");
    const json_t *curve = json_object_get(json_array_get(rows, 0), "curve");
    const json_t *of_random = json_object_get(json_array_get(rows, 2), "curve");
    double area = 0;
    for (size_t round = 0; round < 4; round++) {
        ck_assert_double_eq(row_number(curve, round, "labels"), 12 + 8 * (double)round);
        ck_assert_double_lt(row_number(curve, round, "accuracy_low"),
                            row_number(curve, round, "accuracy"));
        area += row_number(curve, round, "accuracy") / 4;
    }
    ck_assert_double_eq_tol(row_number(rows, 0, "area"), area, 1e-5);
    ck_assert_double_eq(row_number(rows, 0, "final"), row_number(curve, 3, "accuracy"));
    ck_assert_double_eq_tol(row_number(rows, 0, "gain"), area - row_number(rows, 2, "area"), 1e-5);
    ck_assert_double_eq(row_number(curve, 0, "accuracy"), row_number(of_random, 0, "accuracy"));
    const json_t *overlap = json_object_get(json_array_get(rows, 0), "overlap");
    ck_assert_double_eq(json_number_value(json_object_get(overlap, "cal")), 1);
    ck_assert_double_lt(json_number_value(json_object_get(overlap, "random")), 0.4);
    ck_assert_uint_eq(count_lines("curves.csv"), 1 + 3 * 3 * 4);
    assert_contains(read_file("report.html"), "<svg");
    ck_assert_ptr_null(strstr(read_file("report.html"), "<script"));
}

TEST(threads_and_workers_give_the_same_results)
{
    corpus_write("train.jsonl", "t", 200, 3, 0);
    const char *call = SMALL "--seeds 2 --noise 0.1 --balanced --strategies cal:g=rbf,dal --json";
    const char *expected = run_ok("CARTAL_THREADS=1 %s", call).out;
    ck_assert_str_eq(run_ok("CARTAL_THREADS=4 %s", call).out, expected);
    stack_start("--workers 2");
    ck_assert_str_eq(run_ok("%s --server %s", call, stack_endpoint()).out, expected);
}

TEST(picks_that_are_replayed_meet_the_same_judge)
{
    corpus_write("train.jsonl", "t", 200, 3, 0);
    const char *call = SMALL "--seeds 2 --judge libsvm --json --strategies";
    json_t *first = run_json("%s margin --picks picks.csv", call);
    json_t *again = run_json("%s random --replay picks.csv", call);
    ck_assert_str_eq(row_string(again, 1, "strategy"), "margin");
    ck_assert_double_eq(row_number(again, 1, "area"), row_number(first, 0, "area"));
    assert_contains(run("head -5 picks.csv | %s random --replay -", call).err, "has 4 picks");
}

TEST(a_noisy_annotator_costs_accuracy_and_relevance_finds_its_target)
{
    corpus_write("train.jsonl", "t", 600, 4, 0);
    const char *call =
        "cartal compare --train train.jsonl --initial 80 --batch 20 --rounds 2 --seeds 2 --json";
    json_t *clean = run_json("%s --strategies random,relevance --target c1", call);
    json_t *noisy = run_json("%s --strategies random --noise 0.5", call);
    ck_assert_double_gt(row_number(clean, 0, "area"), row_number(noisy, 0, "area") + 0.1);
    ck_assert_double_gt(row_number(clean, 1, "rare_found"),
                        row_number(clean, 0, "rare_found") + 0.1);
}

TEST(a_replay_from_other_labels_is_not_called_paired)
{
    corpus_write("train.jsonl", "t", 200, 3, 0);
    const char *call = SMALL "--seeds 2 --strategies";
    run_ok("%s margin --picks picks.csv", call);
    assert_contains(run_ok("%s random --replay picks.csv", call).err, "2 paired seeds");
    run_ok(
        "sed -i 's/^margin,0/margin,2/; s/^margin,1/margin,0/; s/^margin,2/margin,1/' picks.csv");
    run_t swapped = run_ok("%s random --replay picks.csv --json", call);
    assert_contains(swapped.out, "\"paired\": false");
    ck_assert_ptr_null(strstr(swapped.err, "paired"));
}

typedef enum {
    CLASSES,
    SCORES,
    SEVERAL
} labels_kind_t;

/* Of 300 items, every 15th is rare and says so. */
static void write_labeled(labels_kind_t kind)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int i = 0; i < 300; i++) {
        g_string_append_printf(rows, "{\"text\": \"a%d b%d c%d %s\", \"label\": ", i % 2, i % 7,
                               i % 31, i % 15 ? "usual" : "odd");
        if (kind == CLASSES)
            g_string_append(rows, i % 15 ? "\"common\"}\n" : "\"rare\"}\n");
        else if (kind == SCORES)
            g_string_append_printf(rows, "%d.%d}\n", i % 2, i % 7);
        else
            g_string_append_printf(rows, "[\"a%d\", \"b%d\"]}\n", i % 2, i % 7 < 3);
    }
    write_file("train.jsonl", rows->str);
}

TEST(off_topic_texts_are_skipped_or_guessed_at_and_counted)
{
    corpus_write("train.jsonl", "t", 250, 3, 0);
    run_ok("seq 200 | sed 's/.*/please unsubscribe me from list &/' > junk.txt");
    const char *call = SMALL "--seeds 2 --strategies cal,random --off-topic junk.txt --json";
    json_t *skipped = run_json("%s --picks picks.csv", call);
    json_t *guessed = run_json("%s --off-topic-answer guess", call);
    ck_assert_double_eq_tol(row_number(skipped, 1, "wasted"), 0.5, 0.2);
    ck_assert_double_lt(row_number(skipped, 0, "wasted"), 0.25);
    ck_assert_double_ne(row_number(guessed, 1, "area"), row_number(skipped, 1, "area"));
    assert_contains(read_file("picks.csv"), ",off-topic:");
}

TEST(the_metric_drives_the_area_and_reading_goes_on_to_the_recall)
{
    write_labeled(CLASSES);
    const char *call = SMALL "--test train.jsonl --cover-classes --seeds 2 --target rare --json";
    json_t *rows = run_json("%s --strategies cal,random --metric rare-found", call);
    ck_assert_double_eq(row_number(rows, 0, "final"), row_number(rows, 0, "rare_found"));
    ck_assert_double_gt(row_number(rows, 0, "final"), 0.5);
    rows = run_json("%s --strategies random --metric macro-f1", call);
    ck_assert_double_eq(row_number(rows, 0, "final"), row_number(rows, 0, "macro_f1"));

    call = SMALL "--test train.jsonl --cover-classes --seeds 2 --target rare --json "
                 "--metric reading-saved --strategies";
    rows = run_json("%s relevance,random --picks picks.csv", call);
    ck_assert_double_lt(row_number(rows, 0, "read"), 45);
    ck_assert_double_gt(row_number(rows, 1, "read"), 200);
    ck_assert_double_eq_tol(row_number(rows, 1, "area"), 0.95 - row_number(rows, 1, "read") / 300,
                            1e-5);
    json_t *again = run_json("%s margin --replay picks.csv", call);
    ck_assert_double_eq(row_number(again, 2, "read"), row_number(rows, 1, "read"));
    assert_contains(run("head -n -1 picks.csv | %s margin --replay -", call).err, "recall of 0.95");
}

TEST(scores_and_several_labels_have_metrics_of_their_own)
{
    write_labeled(SCORES);
    json_t *rows = run_json(SMALL "--seeds 2 --noise 0.05 --json --report report.html");
    ck_assert_str_eq(row_string(rows, 0, "metric"), "correlation");
    ck_assert_double_gt(row_number(rows, 0, "final"), 0.5);
    assert_contains(run(SMALL "--metric macro-f1").err, "does not suit these labels");
    write_labeled(SEVERAL);
    rows = run_json(SMALL "--seeds 2 --json");
    ck_assert_str_eq(row_string(rows, 0, "metric"), "micro-f1");
    ck_assert_double_gt(row_number(rows, 0, "final"), 0.7);
}

TEST(the_plot_and_the_table_are_written_alone_with_names_kept_as_text)
{
    corpus_write("train.jsonl", "t", 100, 2, 0);
    run_ok(SMALL "--seeds 2 --strategies random --picks picks.csv --plot curves.svg");
    ck_assert(g_str_has_prefix(read_file("curves.svg"), "<svg"));
    run_ok("sed -i 's/^random/a_b|\\&%%/' picks.csv");
    run_ok(SMALL "--seeds 2 --strategies random --replay picks.csv --table t.tex");
    assert_contains(read_file("t.tex"), "\na\\_b\\textbar{}\\&\\% & 0.");
    run_ok(SMALL "--seeds 2 --strategies random --replay picks.csv --table t.md");
    assert_contains(read_file("t.md"), "\n| a\\_b\\|\\&% | 0.");
}

TEST(random_against_random_is_significant_one_time_in_twenty)
{
    enum {
        ITEMS = 250,
        REPEATS = 100,
        SEEDS = 10
    };
    OWNED(corpus) *corpus = corpus_new(ITEMS, 2, 0);
    corpus_write("train.jsonl", "t", ITEMS, 2, 0);
    rng_t rng = rng_seeded(0, "vectors");
    float values[4 * ITEMS];
    for (size_t at = 0; at < G_N_ELEMENTS(values); at++) {
        size_t item = at / 4;
        values[at] = (float)(rng_normal(&rng) + corpus->targets->classes[item] - 0.5);
    }
    ck_assert_int_eq(npy_write("x.npy", values, ITEMS, 4, &(err_t){0}), 0);
    json_t *rows = run_json(SMALL "--vectors x.npy --strategies random,random --seeds 1000 --json");
    int significant = 0;
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        double areas[2][SEEDS];
        for (size_t side = 0; side < 2; side++)
            for (size_t s = 0; s < SEEDS; s++)
                areas[side][s] = json_number_value(json_array_get(
                    json_object_get(json_array_get(rows, side), "areas"), repeat * SEEDS + s));
        significant += stats_paired_test(areas[0], areas[1], SEEDS) < 0.05;
    }
    ck_assert_msg(significant >= 1 && significant <= 10, "%d of 100", significant);
    rows = run_json("cartal compare --train train.jsonl --vectors x.npy --strategies random,random "
                    "--rounds 2 --seeds 10 --json");
    double areas[2][SEEDS];
    for (size_t at = 0; at < sizeof areas / sizeof(double); at++)
        areas[at % 2][at / 2] = json_number_value(
            json_array_get(json_object_get(json_array_get(rows, at % 2), "areas"), at / 2));
    ck_assert_double_eq_tol(row_number(rows, 1, "p"), stats_paired_test(areas[0], areas[1], SEEDS),
                            1e-3);
}

TEST(wrong_calls_and_unsuitable_data_are_named)
{
    corpus_write("train.jsonl", "t", 60, 3, 0);
    static const struct {
        const char *options, *message;
        int status;
    } cases[] = {
        {"--strategies cal,nope", "unknown strategy \"nope\"", 2},
        {"--strategies cal:count=3", "not a setting", 2},
        {"--strategies cal:g=deep", "linear", 2},
        {"--baseline entropy", "is not in --strategies", 2},
        {"--target c9", "no class 'c9'", 1},
        {"--table t.docx", "LaTeX or Markdown", 2},
        {"--metric reading-saved", "needs a --target", 2},
        {"--cover-classes --initial 2", "--initial 3 or more", 2},
        {"--initial 100", "leaves nothing to pick", 1},
        {"--report missing/report.html", "missing/report.html", 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_t result = run("cartal compare --train train.jsonl %s", cases[i].options);
        assert_contains(result.err, cases[i].message);
        ck_assert_int_eq(result.status, cases[i].status);
    }
}

DATA_TEST(chinese_reviews_are_learned_far_beyond_the_majority_class)
{
    json_t *rows = run_json("cartal compare --train %s --strategies cal --initial 1900 --batch 100 "
                            "--rounds 1 --seeds 1 --json",
                            data_path("as-published/waimai_10k.csv"));
    /* 7,987 of its 11,987 reviews are negative. */
    ck_assert_double_gt(row_number(rows, 0, "final"), 7987.0 / 11987 + 0.15);
}

/* The first seeds of `make bench-strategies PARTS=trec`, which takes too long for a test. */
DATA_TEST(cal_beats_random_on_trec_under_the_paper_protocol)
{
    json_t *rows =
        run_json("cartal compare --train %s --test %s --strategies cal,random --initial 500 "
                 "--batch 50 --rounds 30 --seeds 2 --json",
                 data_path("suite/trec/train.jsonl"), data_path("suite/trec/test.jsonl"));
    ck_assert_double_ge(row_number(rows, 0, "gain"), 0.02);
}
