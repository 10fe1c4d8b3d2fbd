#include "tests/support/corpus.h"
#include "tests/support/run.h"
#include "tests/support/tiny_model.h"

static const char *const learners[] = {"linear", "sgd", "rbf"};

static double share_right(const json_t *predictions, const char *truth_path)
{
    json_t *truth = run_json("cat %s", truth_path);
    ck_assert_uint_eq(json_array_size(predictions), json_array_size(truth));
    double right = 0;
    for (size_t i = 0; i < json_array_size(truth); i++) {
        ck_assert_str_eq(row_string(predictions, i, "id"), row_string(truth, i, "id"));
        right += g_str_equal(row_string(predictions, i, "label"), row_string(truth, i, "label"));
    }
    return right / (double)json_array_size(truth);
}

PROPERTY_TEST(a_saved_model_scores_what_evaluate_reports, 3)
{
    corpus_write("train.jsonl", "a", 120, 3, 1);
    corpus_write("test.jsonl", "b", 80, 3, 2);
    run_ok("cartal train --labeled train.jsonl -o m --learner %s", learners[seed]);
    double accuracy = share_right(run_json("cartal predict m test.jsonl --json"), "test.jsonl");
    json_t *rows =
        run_json("cartal evaluate --labeled train.jsonl --test test.jsonl --learner %s --json",
                 learners[seed]);
    ck_assert_double_gt(accuracy, 0.7);
    ck_assert_str_eq(row_string(rows, 0, "metric"), "accuracy");
    ck_assert_double_eq_tol(row_number(rows, 0, "mean"), accuracy, 1e-6);
}

TEST(the_model_depends_on_neither_row_order_nor_threads)
{
    corpus_write("train.jsonl", "a", 120, 3, 1);
    run_ok("CARTAL_THREADS=1 cartal train --labeled train.jsonl -o one && tac train.jsonl | "
           "CARTAL_THREADS=3 cartal train --labeled - -o - | cmp - one");
}

TEST(several_labels_are_learned_apart)
{
    GString *rows = g_string_new(NULL);
    for (int i = 0; i < 60; i++)
        g_string_append_printf(
            rows, "{\"text\": \"item %d is %s and %s\", \"label\": [\"%s\", \"%s\"]}\n", i,
            i % 2 ? "crimson" : "azure", i % 3 ? "tiny" : "huge", i % 2 ? "red" : "blue",
            i % 3 ? "small" : "big");
    write_file("train.jsonl", test_keep(g_string_free(rows, FALSE)));
    json_t *summary = run_json("cartal train --labeled train.jsonl -o m --json");
    ck_assert_str_eq(row_string(summary, 0, "task"), "multilabel");
    assert_contains(run_ok("echo 'this is azure and huge' | cartal predict m - --json").out,
                    "[\"big\", \"blue\"]");
    json_t *metrics = run_json("cartal evaluate --labeled train.jsonl --folds 3 --json");
    ck_assert_str_eq(row_string(metrics, 2, "metric"), "micro_f1");
    ck_assert_double_gt(row_number(metrics, 2, "mean"), 0.95);
}

PROPERTY_TEST(scores_are_ordered_and_stay_in_range, 3)
{
    run_ok("cartal train --labeled %s -o m --learner %s",
           source_path("tests/fixtures/models/tone.csv"), learners[seed]);
    json_t *rows =
        run_json("printf 'useless nonsense nonsense\\nthank you, clear and careful\\n' | "
                 "cartal predict m - --json");
    double harsh = row_number(rows, 0, "value"), kind = row_number(rows, 1, "value");
    ck_assert(-0.9 <= harsh && harsh < 0 && 0 < kind && kind <= 0.9);
}

TEST(probabilities_add_up)
{
    run_ok("cartal train --labeled %s -o m", corpus_write("train.jsonl", "a", 60, 3, 1));
    json_t *rows = run_json("cartal predict m train.jsonl --probabilities --json");
    json_t *chances = json_object_get(json_array_get(rows, 0), "probabilities"), *chance;
    const char *name;
    double sum = 0;
    json_object_foreach (chances, name, chance)
        sum += json_real_value(chance);
    ck_assert_double_eq_tol(sum, 1, 1e-5);
    ck_assert_double_eq(json_real_value(json_object_get(chances, row_string(rows, 0, "label"))),
                        row_number(rows, 0, "confidence"));
}

/* The paper's own word gives its label away, which only grouped folds do not reward. */
TEST(grouped_folds_keep_a_paper_from_leaking)
{
    GString *rows = g_string_new("text,label,paper\n");
    for (int i = 0; i < 120; i++)
        g_string_append_printf(rows, "%c%c%c%c n%d,%s,p%d\n", 'a' + i / 6, 'a' + i / 6, 'a' + i / 6,
                               'a' + i / 6, i, i / 6 % 2 ? "yes" : "no", i / 6);
    write_file("papers.csv", test_keep(g_string_free(rows, FALSE)));
    const char *evaluate = "cartal evaluate --labeled papers.csv --folds 4 --seeds 2 --json";
    ck_assert_double_gt(row_number(run_json("%s", evaluate), 0, "mean"), 0.95);
    ck_assert_double_lt(row_number(run_json("%s --group paper", evaluate), 0, "mean"), 0.7);
}

TEST(parts_classes_and_predictions_tell_one_story)
{
    corpus_write("all.jsonl", "a", 90, 3, 1);
    json_t *parts =
        run_json("cartal evaluate --labeled all.jsonl --by part --predictions p.jsonl --json");
    double accuracy = row_number(parts, 0, "mean");
    ck_assert_str_eq(row_string(parts, 2, "part"), "even");
    ck_assert_double_eq_tol((row_number(parts, 2, "mean") + row_number(parts, 4, "mean")) / 2,
                            accuracy, 1e-5);
    ck_assert_double_eq_tol(share_right(run_json("cat p.jsonl"), "all.jsonl"), accuracy, 1e-5);
    json_t *classes = run_json("cartal evaluate --labeled all.jsonl --per-class --json");
    double hits = 0;
    for (size_t c = 0; c < 3; c++)
        hits += row_number(classes, c, "recall") * row_number(classes, c, "items");
    ck_assert_double_eq_tol(hits / 90, accuracy, 1e-5);
}

TEST(a_test_file_may_reuse_ids_and_bring_a_new_class)
{
    write_file("train.csv",
               "id,text,label\n1,good one,b\n2,good two,b\n3,bad one,c\n4,bad two,c\n");
    write_file("test.csv", "id,text,label\n1,good three,b\n2,odd,a\n3,bad two,c\n");
    run_t result = run_ok("cartal evaluate --labeled train.csv --test test.csv --json");
    assert_contains(result.out, "\"mean\": 0.666667");
    assert_contains(result.err, "1 of the 3 test texts are also trained on");
}

TEST(a_model_finds_its_encoder_or_says_why_not)
{
    corpus_write("train.jsonl", "a", 40, 2, 1);
    run_ok("cartal train --labeled train.jsonl -o m --encoder %s", tiny_model_write("bert", 1));
    const char *before = run_ok("mkdir away && cd away && cartal predict ../m ../train.jsonl").out;
    assert_contains(run("mv bert moved && cartal predict m train.jsonl").err,
                    "the model's encoder");
    ck_assert_str_eq(run_ok("cartal predict m train.jsonl --encoder moved").out, before);
    assert_contains(
        run("cartal predict m train.jsonl --encoder %s", tiny_model_write("other", 2)).err,
        "differs from the encoder that the model was trained with");
}

TEST(the_users_vectors_stand_for_the_encoders)
{
    corpus_write("train.jsonl", "a", 40, 2, 1);
    corpus_write("test.jsonl", "b", 20, 2, 2);
    run_ok(
        "sed -i '1i {\"id\": \"x\", \"text\": \"no label\"}' train.jsonl && for f in train test; "
        "do cartal embed $f.jsonl --encoder %s -o $f.npy; done",
        tiny_model_write("bert", 1));
    const char *encoder = "--encoder bert --features vectors";
    const char *evaluate = "cartal evaluate --labeled train.jsonl --test test.jsonl";
    ck_assert_str_eq(run_ok("%s --vectors train.npy --vectors test.npy", evaluate).out,
                     run_ok("%s %s", evaluate, encoder).out);
    run_ok("cartal train --labeled train.jsonl -o m --vectors train.npy");
    ck_assert_str_eq(
        run_ok("cartal predict m test.jsonl --vectors test.npy").out,
        run_ok("cartal train --labeled train.jsonl -o - %s | cartal predict - test.jsonl", encoder)
            .out);
    assert_contains(run("cartal predict m test.jsonl").err, "needs --vectors with 48 columns");
    assert_contains(run("cartal predict m test.jsonl --vectors train.npy").err, "41 rows for 20");
}

TEST(libsvm_rows_and_texts_do_not_mix)
{
    write_file("rows.libsvm", "1 1:1 3:0.5\n1 1:0.8\n-1 2:1\n-1 2:0.7 3:0.5\n");
    run_ok("cartal train --labeled rows.libsvm -o m");
    ck_assert_str_eq(row_string(run_json("cartal predict m rows.libsvm --json"), 2, "label"), "-1");
    assert_contains(run("echo words | cartal predict m -").err, "trained on LIBSVM rows");
}

/* Never write these files anew: they stand for the models that users have saved. */
TEST(models_of_format_1_keep_opening)
{
    const char *folder = source_path("tests/fixtures/models");
    json_t *expected = run_json("cat %s/format-1.jsonl", folder);
    ck_assert_uint_eq(json_array_size(expected), 5);
    for (size_t i = 0; i < json_array_size(expected); i++) {
        json_t *rows =
            run_json("echo '%s' > in.txt && gzip -dc %s/%s | cartal predict - in.txt --json",
                     row_string(expected, i, "text"), folder, row_string(expected, i, "model"));
        json_t *want = json_array_get(expected, i), *got = json_array_get(rows, 0);
        json_t *label = json_object_get(want, "label");
        ck_assert(!label || json_equal(label, json_object_get(got, "label")));
        const char *key = label ? "confidence" : "value";
        ck_assert_double_eq_tol(json_real_value(json_object_get(got, key)),
                                json_real_value(json_object_get(want, key)), 1e-4);
    }
}

TEST(wrong_calls_name_their_cause_and_write_nothing)
{
    corpus_write("good.jsonl", "a", 30, 2, 1);
    write_file("same.csv", "text,label\none,a\ntwo,a\n");
    run_ok("cartal train --labeled good.jsonl -o m && head -c -9 m > short && "
           "{ head -c 8 m; printf '\\3'; tail -c +10 m; } > newer");
    static const struct {
        const char *call, *message;
        int status;
    } cases[] = {
        {"train --labeled same.csv -o out", "every item has the same label", 1},
        {"train --labeled good.jsonl -o out --task regress", "line 1", 1},
        {"train --labeled good.jsonl -o out --epochs 3", "--epochs does not apply", 2},
        {"train --labeled good.jsonl -o out --learner some/bert", "needs the PyTorch worker", 1},
        {"train --labeled good.jsonl -o nowhere/out", "nowhere/out", 1},
        {"evaluate --labeled good.jsonl --folds 31", "there are 30", 1},
        {"evaluate --labeled good.jsonl --folds 3 --test good.jsonl", "either", 2},
        {"evaluate --labeled good.jsonl --group paper", "column named paper", 1},
        {"predict good.jsonl m", "not a model", 1},
        {"predict short good.jsonl", "damaged model", 1},
        {"predict newer good.jsonl", "needs a newer cartal", 1},
        {"moderate --model m same.csv", "--task regress", 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_t result = run("CARTAL_PYTORCH=./absent cartal %s", cases[i].call);
        assert_contains(result.err, cases[i].message);
        ck_assert_int_eq(result.status, cases[i].status);
        ck_assert(!*result.out && !g_file_test("out", G_FILE_TEST_EXISTS));
    }
}

DATA_TEST(ngrams_predict_intimacy)
{
    json_t *rows = run_json("cartal evaluate --labeled %s --test %s --json",
                            data_path("scaling/intimacy-train.jsonl"),
                            data_path("scaling/intimacy-test.jsonl"));
    ck_assert_str_eq(row_string(rows, 0, "metric"), "pearson");
    ck_assert_double_gt(row_number(rows, 0, "mean"), 0.67);
}
