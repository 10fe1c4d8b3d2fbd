/* Runs docs/harshness-tutorial.md as a reader would. */
#include "tests/support/run.h"

static const char *tutorial_script(void)
{
    g_auto(GStrv) parts =
        g_strsplit(read_file(source_path("docs/harshness-tutorial.md")), "```sh\n", -1);
    GString *script = g_string_new("set -e\n");
    for (size_t i = 1; parts[i]; i++)
        g_string_append_len(script, parts[i], strstr(parts[i], "```") - parts[i]);
    return test_keep(g_string_free(script, false));
}

static size_t count_rows(const char *file)
{
    return json_array_size(run_json("cat %s", file));
}

DATA_TEST(the_tutorial_leads_from_a_pool_to_a_model)
{
    run_ok("%s", tutorial_script());
    ck_assert_uint_eq(count_rows("seed-harsh.jsonl"), 250);
    ck_assert_uint_eq(count_rows("seed-academic.jsonl"), 750);
    ck_assert_uint_eq(count_rows("subtle.jsonl"), 500);
    ck_assert_uint_eq(count_rows("scored.jsonl"), 1000);
    assert_contains(read_file("report.html"), "simulated-6");

    json_t *reliability = run_json("cartal bws reliability simulated.csv --json");
    ck_assert_double_eq(row_number(reliability, 0, "tuples"), 2000);
    ck_assert_double_eq_tol(row_number(reliability, 0, "pearson"), 0.73, 0.05);

    json_t *sentences =
        run_json("cartal moderate --model harshness.model --threshold 0 review.txt --json");
    ck_assert(json_is_false(json_object_get(json_array_get(sentences, 0), "flagged")));
    ck_assert(json_is_true(json_object_get(json_array_get(sentences, 1), "flagged")));
}
