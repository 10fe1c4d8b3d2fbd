/* Runs docs/harshness-tutorial.md as a reader would. */
#include "tests/support/stack.h"
#include "tests/unit/reviews/offline.h"

/* The `sh` blocks under one heading. */
static const char **tutorial_blocks(const char *heading)
{
    const char *start = strstr(read_file(source_path("docs/harshness-tutorial.md")), heading);
    g_autofree char *section = g_strndup(start, (size_t)(strstr(start, "\n## ") - start));
    g_auto(GStrv) parts = g_strsplit(section, "```sh\n", -1);
    const char **blocks =
        (const char **)test_keep(g_malloc0_n(g_strv_length(parts), sizeof(char *)));
    for (size_t i = 1; parts[i]; i++)
        blocks[i - 1] =
            test_keep(g_strndup(parts[i], (size_t)(strstr(parts[i], "```") - parts[i])));
    return blocks;
}

static size_t count_rows(const char *file)
{
    return json_array_size(run_json("cat %s", file));
}

TEST(a_chairs_verdicts_go_through_a_project_and_back)
{
    work_offline();
    stack_start("--workers 1");
    run_ok("mkdir reviews");
    write_file("reviews/a.txt", "Well done! This paper is garbage.");
    const char **blocks = tutorial_blocks("## Moderate your reviews");
    run_ok("set -e\n%s%s", blocks[0], blocks[1]);
    assert_contains(read_file("report.html"), "<mark>This paper is garbage.</mark>");
    json_t *served = run_json("cartal next tone --annotator chair -n 2 --json | grep garbage");
    write_file("answer.csv",
               test_keep(g_strdup_printf("id,label\n%s,regular\n", row_string(served, 0, "id"))));
    run_ok("set -e\ncartal label tone answer.csv --annotator chair\n%s", blocks[2]);
    assert_contains(read_file("report.html"), "No sentence was flagged.");
    ck_assert_ptr_null(strstr(read_file("flagged.csv"), "garbage"));

    json_t *answer = stack_call("moderate", "{'text': 'Well done! This paper is garbage.'}");
    ck_assert(json_equal(json_object_get(answer, "sentences"),
                         run_json("cartal moderate reviews/a.txt --json")));
    assert_contains(json_string_value(json_object_get(answer, "note")), "words alone");
}

DATA_TEST(the_tutorial_leads_from_a_pool_to_a_model)
{
    run_ok("set -e\ncp \"$CARTAL_DATA/as-published/PolitenessDataset-FULL.csv\" .\n%s",
           test_keep(g_strjoinv("", (char **)tutorial_blocks("## Build a scale"))));
    ck_assert_uint_eq(count_rows("seed-harsh.jsonl"), 250);
    ck_assert_uint_eq(count_rows("seed-academic.jsonl"), 400);
    ck_assert_uint_eq(count_rows("subtle.jsonl"), 500);
    ck_assert_uint_eq(count_rows("scored.jsonl"), 1000);
    assert_contains(read_file("report.html"), "simulated-6");

    json_t *reliability = run_json("cartal bws reliability simulated.csv --json");
    ck_assert_double_eq(row_number(reliability, 0, "tuples"), 2000);
    ck_assert_double_eq_tol(row_number(reliability, 0, "pearson"), 0.73, 0.05);

    json_t *sentences = run_json("cartal moderate --model harshness.model review.txt --json");
    ck_assert(json_is_false(json_object_get(json_array_get(sentences, 0), "flagged")));
    ck_assert(json_is_true(json_object_get(json_array_get(sentences, 1), "flagged")));
}
