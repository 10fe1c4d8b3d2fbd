#include "cartography/base/rng.h"
#include "cartography/stats/metrics.h"
#include "tests/support/corpus.h"
#include "tests/support/stack.h"

#include <glib/gstdio.h>

static void write_epoch(unsigned epoch, const char *first_logits, const char *more)
{
    g_mkdir_with_parents("run/training_dynamics", 0777);
    write_file(
        test_keep(g_strdup_printf("run/training_dynamics/dynamics_epoch_%u.jsonl", epoch)),
        test_keep(g_strdup_printf("%s{\"guid\":4734364254410,\"logits_epoch_%u\":%s,\"gold\":0}\n",
                                  more, epoch, first_logits)));
}

static void write_worked_example(void)
{
    write_epoch(0, "[1.0986123,0]", "");
    write_epoch(1, "[0,1.0986123]", "");
    write_epoch(2, "[2.1972246,0]", "");
}

TEST(dynamics_from_elsewhere_give_the_numbers_worked_by_hand)
{
    write_worked_example();
    json_t *rows = run_json("cartal map --dynamics run --write-dynamics copy --json");
    ck_assert_str_eq(row_string(rows, 0, "id"), "4734364254410");
    ck_assert_double_eq_tol(row_number(rows, 0, "confidence"), 0.633333, 2e-6);
    ck_assert_double_eq_tol(row_number(rows, 0, "variability"), 0.277889, 2e-6);
    ck_assert_double_eq_tol(row_number(rows, 0, "correctness"), 2.0 / 3, 2e-6);
    ck_assert_double_eq_tol(row_number(rows, 0, "aum"), 2.1972246 / 3, 2e-6);
    ck_assert_double_eq(row_number(rows, 0, "forgetting"), 1);
    json_t *metrics = run_json("cat copy/td_metrics.jsonl");
    ck_assert_double_eq(row_number(metrics, 0, "guid"), 4734364254410);
    ck_assert_double_eq(row_number(metrics, 0, "correctness"), 2);
    ck_assert_double_eq(row_number(metrics, 0, "forgetfulness"), 1);
    ck_assert_double_eq_tol(row_number(metrics, 0, "threshold_closeness"), 0.232222, 2e-6);
}

TEST(broken_dynamics_are_refused_by_line_and_id)
{
    static const char *const cases[][3] = {
        {"[NaN,0.5]", "", "guid 4734364254410: its logits must be a list of 2 finite numbers"},
        {"[1,2,3]", "", "a list of 2"},
        {"[1,2]", "{\"guid\":7,\"logits_epoch_1\":[0,0],\"gold\":0}\n",
         "line 1: guid 7: epoch 0 lacks it"},
        {"[1,2]", "{\"guid\":4734364254410,\"logits_epoch_1\":[0,0],\"gold\":2}\n", "from 0 to 1"},
        {"[1,2]", "{\"guid\":4734364254410,\"logits_epoch_1\":[0,0],\"gold\":0}\n",
         "a guid of its own"},
    };
    write_worked_example();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_epoch(1, cases[i][0], cases[i][1]);
        run_t result = run("cartal map --dynamics run");
        ck_assert_int_eq(result.status, 1);
        assert_contains(result.err, cases[i][2]);
    }
    g_unlink("run/training_dynamics/dynamics_epoch_1.jsonl");
    assert_contains(run("cartal map --dynamics run").err, "dynamics_epoch_1.jsonl");
}

TEST(an_item_that_an_epoch_lacks_is_left_out)
{
    write_worked_example();
    write_epoch(0, "[1.0986123,0]", "{\"guid\":\"b\",\"logits_epoch_0\":[0,5],\"gold\":1}\n");
    assert_contains(run_ok("cartal map --dynamics run").err, "left out 1 of 2");
    json_t *rows = run_json("cartal map --dynamics run/training_dynamics --json");
    ck_assert_uint_eq(json_array_size(rows), 1);
    ck_assert_double_eq_tol(row_number(rows, 0, "confidence"), 0.633333, 2e-6);
}

TEST(written_dynamics_and_metrics_give_the_map_back)
{
    corpus_write("items.jsonl", "i", 90, 3, 0);
    run_ok("cartal map --labeled items.jsonl --write-dynamics run --epochs 12");
    json_t *rows = run_json("cartal map --labeled items.jsonl --write-dynamics run --json");
    for (const char *const *source = (const char *[]){"run", "run/td_metrics.jsonl", NULL}; *source;
         source++) {
        json_t *again = run_json("cartal map --dynamics %s --labeled items.jsonl --json", *source);
        for (size_t i = 0; i < 90; i++)
            for (const char *const *key =
                     (const char *[]){"id", "label", "text", "confidence", "variability",
                                      "correctness", "region", NULL};
                 *key; key++)
                ck_assert_msg(json_equal(json_object_get(json_array_get(rows, i), *key),
                                         json_object_get(json_array_get(again, i), *key)),
                              "%s of %zu", *key, i);
    }
}

/* Two topics with the given labels, and the item "odd" of the first with the second's label. */
static void write_two_topics(const char *first, const char *second)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (int i = 0; i < 60; i++)
        g_string_append_printf(lines, "{\"id\":\"%d\",\"text\":\"%s case %d\",\"label\":%s}\n", i,
                               i % 2 ? "rain and cold wind" : "stocks fell sharply", i,
                               i % 2 ? first : second);
    g_string_append_printf(
        lines, "{\"id\":\"odd\",\"text\":\"rain and cold wind </title><script>\",\"label\":%s}\n",
        second);
    write_file("items.jsonl", lines->str);
}

PROPERTY_TEST(a_wrong_class_or_set_of_classes_or_score_is_found_and_mended, 3)
{
    const char *labels[][2] = {
        {"\"sky\"", "\"money\""}, {"[\"news\",\"sky\"]", "[\"money\",\"news\"]"}, {"0.5", "-0.5"}};
    write_two_topics(labels[seed][0], labels[seed][1]);
    json_t *rows = run_json("cartal map --labeled items.jsonl --errors --task %s --json",
                            (const char *[]){"classify", "multilabel", "regress"}[seed]);
    ck_assert_uint_eq(json_array_size(rows), 1);
    ck_assert_str_eq(row_string(rows, 0, "id"), "odd");
    json_auto_t *right = json_loads(labels[seed][0], JSON_DECODE_ANY, NULL);
    if (seed < 2)
        ck_assert(json_equal(json_object_get(json_array_get(rows, 0), "suggested"), right));
    else
        ck_assert_double_gt(row_number(rows, 0, "suggested"), 0.1);
}

TEST(plots_keep_texts_as_text_and_a_region_becomes_a_file)
{
    write_two_topics("\"sky\"", "\"money\"");
    json_t *hard = run_json("cartal map --labeled items.jsonl --plot map.svg --report map.html "
                            "--region hard -o hard.csv --json");
    ck_assert_uint_eq(json_array_size(hard), 1);
    assert_contains(read_file("hard.csv"), "odd,");
    g_autoptr(GMarkupParseContext) xml =
        g_markup_parse_context_new(&(GMarkupParser){0}, 0, NULL, NULL);
    ck_assert(g_markup_parse_context_parse(xml, read_file("map.svg"), -1, NULL) &&
              g_markup_parse_context_end_parse(xml, NULL));
    assert_contains(read_file("map.svg"), "odd: money\nrain and cold wind &lt;/title&gt;");
    ck_assert_ptr_null(strstr(read_file("map.html"), "<script"));
    ck_assert_int_eq(run("cartal map").status, 2);
    ck_assert_int_eq(run("cartal map --labeled items.jsonl --errors --second-opinion").status, 2);
}

TEST(a_project_is_mapped_as_it_is_or_as_a_round_saw_it_and_suspects_are_served_again)
{
    write_two_topics("\"sky\"", "\"money\"");
    stack_start("--workers 1");
    run_ok("cartal import p items.jsonl && cartal round p");
    json_t *rows = run_json("cartal map p --errors --second-opinion --json");
    ck_assert_str_eq(row_string(rows, 0, "id"), "odd");
    rows = run_json("cartal next p -n 5 --annotator ann --json");
    ck_assert_uint_eq(json_array_size(rows), 1);
    ck_assert_str_eq(row_string(rows, 0, "id"), "odd");

    run_ok("cartal label p %s --final", write_file("fix.csv", "id,label\nodd,sky\n"));
    ck_assert_uint_eq(json_array_size(run_json("cartal map p --errors --json")), 0);
    rows = run_json("cartal map p --round 1 --json");
    ck_assert_uint_eq(json_array_size(rows), 61);
    ck_assert_str_eq(row_string(rows, 60, "label"), "money");
    ck_assert_str_eq(row_string(rows, 60, "region"), "hard");
    assert_contains(run("cartal map p --round 9").err, "no round 9");
}

DATA_TEST(flipped_labels_of_trec_are_the_most_doubted)
{
    json_t *items = run_json("cat %s", data_path("suite/trec/train.jsonl"));
    size_t n = json_array_size(items);
    g_autofree bool *flipped = g_new(bool, n);
    g_autofree double *doubts = g_new(double, n);
    const char *const classes[] = {"ABBR", "DESC", "ENTY", "HUM", "LOC", "NUM"};
    rng_t rng = rng_seeded(0, "flips");
    for (size_t i = 0; i < n; i++) {
        const char *label = test_keep(g_strdup(row_string(items, i, "label")));
        for (flipped[i] = i % 20 == 0;
             flipped[i] && g_str_equal(label, row_string(items, i, "label"));)
            json_object_set_new(json_array_get(items, i), "label",
                                json_string(classes[rng_below(&rng, 6)]));
    }
    json_dump_file(items, "noisy.json", 0);
    json_t *rows = run_json("cartal map --labeled noisy.json --json");
    for (size_t i = 0; i < n; i++)
        doubts[i] = row_number(rows, i, "doubt");
    ck_assert_double_ge(metrics_auroc(doubts, flipped, n), 0.975);
}
