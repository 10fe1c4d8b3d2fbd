#include "proto/params.h"
#include "tests/support/rounds.h"

static json_t *predictions(const char *items, int round)
{
    json_t *result = stack_call("predict", "{'project': 'p', %s}", items);
    ck_assert_int_eq(params_int(result, "round"), round);
    return json_object_get(result, "predictions");
}

TEST(any_text_has_a_finite_score_before_and_without_a_model)
{
    const char *texts = "'texts': ['a text', '', 'unknown words']";
    stack_start("");
    stack_call("import",
               "{'project': 'p', 'items': [{'text': 'a text'}, {'text': 'a second text'}]}");
    for (int round = 0; round < 2; round++) {
        json_t *scored = predictions(texts, round);
        ck_assert_uint_eq(json_array_size(scored), 3);
        for (size_t i = 0; i < 3; i++)
            ck_assert_double_le(row_number(scored, i, "score"), 1);
        ck_assert(!json_object_get(json_array_get(scored, 0), "label"));
        run_ok(ROUND);
    }
    ck_assert_uint_eq(json_array_size(predictions("'texts': []", 2)), 0);
}

TEST(scores_are_the_rounds_own_even_after_new_data_and_a_restart)
{
    stack_start("");
    import_corpus(300);
    json_t *picks = run_json(ROUND "--strategy margin");
    const char *by_id =
        test_keep(g_strdup_printf("'ids': ['%s', 's0']", row_string(picks, 19, "id")));
    json_t *scored = predictions(by_id, 1);
    ck_assert_double_eq_tol(row_number(scored, 0, "score"), row_number(picks, 19, "score"), 1e-5);
    ck_assert_str_eq(row_string(scored, 1, "label"),
                     row_string(run_json("head -1 seed.jsonl"), 0, "label"));
    json_t *by_text = predictions(
        test_keep(g_strdup_printf("'texts': ['%s']", row_string(picks, 19, "text"))), 1);
    ck_assert(json_equal(json_array_get(by_text, 0), json_array_get(scored, 0)));

    stack_call("import", "{'project': 'p', 'items': [{'text': 'new', 'label': 'other'}]}");
    stack_stop();
    stack_start("--workers 0");
    ck_assert(json_equal(predictions(by_id, 1), scored));
}

TEST(a_wrong_call_is_named)
{
    stack_start("--workers 0");
    import_corpus(5);
    err_t err;
    ck_assert(!stack_try(&err, "predict", "{'project': 'p', 'ids': ['nobody']}"));
    assert_contains(err.message, "no item 'nobody'");
    ck_assert(!stack_try(&err, "predict", "{'project': 'p', 'ids': [], 'texts': []}"));
    assert_contains(err.message, "either texts or ids");
}
