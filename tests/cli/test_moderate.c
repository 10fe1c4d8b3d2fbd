#include "tests/support/run.h"

static const char review[] = "Thank you for a clear proof – très careful. The idea is\r\n"
                             "not new, e.g. in Sec. 2.\r\n\r\nThis is useless nonsense.\r\n";

static json_t *moderate(const char *options)
{
    return run_json("cartal moderate --model m %s --json %s", write_file("review.txt", review),
                    options);
}

static bool flagged(const json_t *rows, size_t i)
{
    return json_is_true(json_object_get(json_array_get(rows, i), "flagged"));
}

/* `score` is an awk expression of s, the fixture's score. */
static void train(const char *score)
{
    run_ok("awk -F, -v OFS=, 'NR > 1 { s = $NF; $NF = %s } 1' %s > tone.csv && "
           "cartal train --labeled tone.csv --task regress --cost 3 -o m",
           score, source_path("tests/fixtures/models/tone.csv"));
}

static void check_three_classes(const json_t *rows)
{
    ck_assert_uint_eq(json_array_size(rows), 3);
    ck_assert_str_eq(row_string(rows, 0, "class"), "regular");
    ck_assert_str_eq(row_string(rows, 1, "class"), "poor-practice");
    ck_assert_str_eq(row_string(rows, 2, "class"), "harsh");
    ck_assert(!flagged(rows, 0) && !flagged(rows, 1) && flagged(rows, 2));
}

TEST(sentences_get_classes_and_places)
{
    train("s");
    json_t *rows = moderate("");
    check_three_classes(rows);
    ck_assert_str_eq(row_string(rows, 1, "text"), "The idea is not new, e.g. in Sec. 2.");
    ck_assert_double_eq(row_number(rows, 2, "line"), 4);
    g_autofree char *last = g_utf8_substring(review, (glong)row_number(rows, 2, "start"),
                                             (glong)row_number(rows, 2, "end"));
    ck_assert_str_eq(last, "This is useless nonsense.");
}

TEST(the_threshold_moves_the_flags_and_not_the_classes)
{
    train("s");
    json_t *rows = moderate("--threshold 0.3 --flagged");
    ck_assert_uint_eq(json_array_size(rows), 2);
    ck_assert_str_eq(row_string(rows, 0, "class"), "poor-practice");
    ck_assert_uint_eq(json_array_size(moderate("--threshold=-1 --flagged")), 0);
}

TEST(other_scales_keep_the_classes)
{
    train("3 + 2 * s");
    check_three_classes(moderate(""));
    train("-s");
    check_three_classes(moderate("--high-is-harsh"));
}

TEST(a_table_holds_a_review_in_each_row)
{
    train("s");
    write_file("reviews.csv",
               "id,text\nr1,Thank you. What a waste of time.\nr2,\"\033[2JNonsense.\"\n");
    json_t *rows = run_json("cartal moderate --model m reviews.csv --json");
    ck_assert_uint_eq(json_array_size(rows), 3);
    ck_assert_str_eq(row_string(rows, 1, "id"), "r1");
    ck_assert(flagged(rows, 1));
    run_t shown = run_ok("cartal moderate --model m reviews.csv");
    assert_contains(shown.err, "of 3 sentences");
    ck_assert_ptr_null(strchr(shown.out, '\033'));
}

TEST(an_empty_review_has_no_sentences)
{
    train("s");
    run_t result = run_ok("printf ' \\n' | cartal moderate --model m - --json");
    ck_assert_str_eq(result.out, "");
    assert_contains(result.err, "flagged 0 of 0");
}
