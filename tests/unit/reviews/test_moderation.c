/* Moderation with the default model, on a chair's files. */
#include "cartography/base/rng.h"
#include "cartography/model/moderation.h"
#include "cartography/text/prose.h"
#include "tests/unit/reviews/files.h"
#include "tests/unit/reviews/offline.h"
#include "workers/models/harshness/graded.h"

#include <zip.h>

static void write_word_file(const char *path)
{
    static const char body[] =
        "<w:document xmlns:w='w'><w:body><w:p><w:r><w:t>Well </w:t></w:r><w:del><w:r><w:delText>"
        "not </w:delText></w:r></w:del><w:r><w:t>done!</w:t></w:r></w:p></w:body></w:document>";
    zip_t *archive = zip_open(path, ZIP_CREATE, NULL);
    zip_file_add(archive, "word/document.xml", zip_source_buffer(archive, body, strlen(body), 0),
                 0);
    ck_assert_int_eq(zip_close(archive), 0);
}

static void write_reviews(void)
{
    work_offline();
    run_ok("mkdir -p in/7 in/8");
    write_file("in/7/a.txt",
               "This is a great paper!\n\n[1] A. Rao, B. Lind. Utter garbage. 2014.\n");
    write_word_file("in/8/a.docx");
    write_file(
        "in/forms.csv",
        "paper,reviewer,summary,weaknesses\n"
        "1,Ada,The paper studies frogs.,Please add a baseline.\n"
        "1,<b>Ben</b>,The paper studies frogs.,This <script> paper is garbage. Utter rubbish.\n"
        "2,<b>Ben</b>,The paper studies owls.,The whole study is worthless.\n");
    write_file("in/photo.png", "x");
}

TEST(a_folder_becomes_a_report)
{
    write_reviews();
    run_t result = run_ok("cartal moderate in --report report.html");
    assert_contains(result.err, "photo.png: passed over");
    assert_contains(result.err, "words alone were judged");
    assert_contains(result.err, "flagged 3 of 10 sentences");
    const char *page = read_file("report.html");
    assert_contains(page, "A flag is a prompt to read, not a verdict.");
    assert_contains(page, "model-written and model-labelled");
    assert_contains(page, "<mark>The whole study is worthless.</mark>");
    ck_assert(!strstr(page, "<script") && !strstr(page, "<b>Ben") && !strstr(page, "Ada"));

    json_t *rows = run_json("cartal moderate in --json");
    ck_assert_str_eq(column(rows, "paper"), "7|7|8|1|1|1|1|1|2|2");
    ck_assert_str_eq(row_string(rows, 1, "passed_over"), "citation");
    ck_assert_str_eq(row_string(rows, 2, "text"), "Well done!");
    ck_assert_str_eq(row_string(rows, 4, "field"), "weaknesses");
    rows = run_json("cartal moderate in --by reviewer --json");
    ck_assert_str_eq(column(rows, "reviewer"), "<b>Ben</b>|Ada");
    ck_assert_double_eq(row_number(rows, 0, "flagged_reviews"), 2);
    rows = run_json("cartal moderate in --by review --flagged --json");
    ck_assert_uint_eq(json_array_size(rows), 2);
    ck_assert_double_le(row_number(rows, 0, "worst"), row_number(rows, 1, "worst"));
}

TEST(every_corpus_format_is_read_without_its_markup)
{
    work_offline();
    copy_files();
    json_t *rows = run_json(
        "cartal moderate frogs.xml openreview-2.json peerread nlpeer f1000rd --by review --json");
    const char *files = column(rows, "file");
    const char *const names[] = {"frogs.xml", "openreview-2.json", "7.json", "nlpeer", "f1000rd"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_contains(files, names[i]);
    ck_assert_ptr_null(strpbrk(column(rows, "text"), "<{"));
    assert_refused(run("cartal moderate parsing.tei.xml"), 1, "found no review");
}

TEST(a_numbered_reviewer_is_somebody_else_on_each_paper)
{
    work_offline();
    write_file("t.csv", "paper,reviewer,text\n1,Reviewer 2,Fine.\n2,Reviewer 2,Fine.\n");
    ck_assert_str_eq(column(run_json("cartal moderate t.csv --by reviewer --json"), "reviewer"),
                     "Reviewer 2 of 1|Reviewer 2 of 2");
}

TEST(verdicts_stand_and_teach)
{
    write_reviews();
    run_ok("cartal moderate in --pool in/pool.csv");
    ck_assert(!strstr(read_file("in/pool.csv"), "Ben") && !strstr(read_file("in/pool.csv"), "Rao"));
    assert_contains(run_ok("cartal moderate in").err, "pool.csv: passed over");
    write_file("v.csv", "text,label\nThe whole study is worthless.,Regular\nSo quaint.,harsh\n"
                        "How quaint of you.,harsh\nA quaint try.,-1\nNot judged.,\n");
    write_file("r.txt", "The whole  study is worthless. Quaint work.");
    json_t *before = run_json("cartal moderate r.txt --json");
    json_t *after = run_json("cartal moderate r.txt --verdicts v.csv --save-model m --json");
    ck_assert_str_eq(row_string(before, 0, "class"), "harsh");
    ck_assert_str_eq(row_string(after, 0, "class"), "regular");
    ck_assert_double_lt(row_number(after, 1, "score"), row_number(before, 1, "score") - 0.2);
    ck_assert(json_equal(json_array_get(run_json("cartal moderate r.txt --model m --json"), 1),
                         json_array_get(after, 1)));
    assert_refused(run("cartal moderate r.txt --verdicts in/pool.csv"), 1, "label");
    write_file("v.csv", "text,label\nHm.,rude\n");
    assert_refused(run("cartal moderate r.txt --verdicts v.csv"), 1, "line 2: a verdict is harsh");
}

TEST(the_model_is_trained_once_and_again_if_its_cache_is_damaged)
{
    work_offline();
    write_file("words.vec", "3 2\nthe 1 0\nis 0 1\npaper -1 1\n");
    const char *command = "echo The paper is good. | cartal moderate - --encoder words.vec --json";
    run_t first = run_ok("%s", command), second = run_ok("%s", command);
    assert_contains(first.err, "training the default model");
    ck_assert_ptr_null(strstr(second.err, "training"));
    run_t third = run_ok("truncate -s 100 cache/cartal/harshness/* && %s", command);
    assert_contains(third.err, "training the default model");
    ck_assert_str_eq(first.out, second.out);
    ck_assert_str_eq(first.out, third.out);
}

TEST(no_harsh_example_is_taken_for_a_citation_or_a_fragment)
{
    OWNED(graded) *examples = graded_examples();
    ck_assert_uint_gt(examples->texts->n, 1000);
    for (size_t i = 0; i < examples->texts->n; i++) {
        const char *text = strings_get(examples->texts, i);
        ck_assert_msg(g_array_index(examples->scores, float, i) > 0.3 ||
                          prose_kind(text) == PROSE_SENTENCE,
                      "%s", text);
    }
}

PROPERTY_TEST(thresholds_follow_scores_that_crowd_to_the_mean, 10)
{
    enum {
        N = 400
    };
    rng_t rng = rng_seeded((uint64_t)seed, "labels");
    float labels[N], held_out[N];
    for (size_t i = 0; i < N; i++) {
        labels[i] = (float)(2 * rng_uniform(&rng) - 1);
        held_out[i] = 0.1f * labels[i] + 0.05f;
    }
    tone_thresholds_t thresholds = tone_thresholds_measure(labels, held_out, N);
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        tone_scale_t measured = tone_scale_of(&thresholds, -1, 1, mirrored);
        tone_scale_t bounds = tone_scale_of(&(tone_thresholds_t){0}, -1, 1, mirrored);
        for (size_t i = 0; i < N; i++)
            ck_assert_int_eq(tone_of(&measured, held_out[i]), tone_of(&bounds, labels[i]));
    }
    /* A model that has learned nothing flags few regular examples, however many are harsh. */
    for (size_t i = 0; i < N; i++)
        held_out[i] = (float)rng_uniform(&rng);
    thresholds = tone_thresholds_measure(labels, held_out, N);
    tone_scale_t scale = tone_scale_of(&thresholds, -1, 1, false);
    size_t regular = 0, flagged = 0;
    for (size_t i = 0; i < N; i++) {
        regular += labels[i] > 0.3f;
        flagged += labels[i] > 0.3f && tone_flagged(&scale, held_out[i]);
    }
    ck_assert_uint_eq(flagged, regular / 20);
}

TEST(scores_are_cut_into_classes_before_or_after_training)
{
    const char *command = test_keep(g_strdup_printf("cartal evaluate --labeled %s",
                                                    source_path("tests/fixtures/models/tone.csv")));
    assert_contains(run_ok("%s --task classify --folds 2", command).err, "--cut");
    json_t *metrics = run_json("%s --cut=-0.2,0.3 --json", command);
    ck_assert_str_eq(row_string(metrics, 4, "metric"), "accuracy");
    json_t *cells = run_json("%s --cut=-0.2,0.3 --confusion --json", command);
    double right = 0;
    for (size_t i = 0; i < json_array_size(cells); i++)
        if (g_str_equal(row_string(cells, i, "truth"), row_string(cells, i, "predicted")))
            right += row_number(cells, i, "items");
    ck_assert_double_eq_tol(right / row_number(metrics, 4, "items"), row_number(metrics, 4, "mean"),
                            1e-4);
    ck_assert_str_eq(
        column(run_json("%s --task classify --cut=-0.2 --cut 0.3 --per-class --json", command),
               "class"),
        "below -0.2|-0.2 to 0.3|above 0.3");
    assert_refused(run("%s --cut 0.3,0.1", command), 2, "ascending");
    assert_refused(run("%s --confusion", command), 2, "--cut makes classes");
}

TEST(a_missing_pytorch_worker_is_met_with_the_line_that_installs_it)
{
    run_t result = run("XDG_DATA_HOME=/data CARTAL_PYTORCH=./absent cartal evaluate --learner "
                       "some/bert --labeled %s",
                       source_path("tests/fixtures/models/tone.csv"));
    assert_refused(
        result, 1,
        "python3 -m venv '/data/cartal-pytorch' && '/data/cartal-pytorch'/bin/pip install");
}
