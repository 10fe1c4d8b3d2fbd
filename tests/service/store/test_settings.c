/* The options of rounds as settings of a project. */
#include "tests/support/project.h"
#include "tests/support/rounds.h"
#include "tests/support/tiny_model.h"

static json_t *shown(const char *project)
{
    return stack_call("project_show", "{'project': '%s'}", project);
}

static json_t *used(int round, const char *option)
{
    return json_object_get(round_field(round, "options"), option);
}

static void start_automatic_round(int number)
{
    project_label("ana", project_next("ana", 1), "c0");
    wait_for(round_is(number, "done"));
}

TEST(rounds_start_from_what_was_set_and_automatic_ones_follow_the_last)
{
    stack_start("--workers 1");
    import_corpus(50);
    run_ok("cartal project set p --strategy margin --seed 9007199254740991");
    start_automatic_round(1);
    ck_assert_str_eq(json_string_value(used(1, "strategy")), "margin");
    ck_assert_int_eq(json_integer_value(used(1, "seed")), 9007199254740991);

    run_ok(ROUND "--strategy random --balanced");
    stack_call("round_start", "{'project': 'p', 'keep_options': true, 'count': 3}");
    wait_for(round_is(3, "done"));
    start_automatic_round(4);
    ck_assert_str_eq(json_string_value(used(4, "strategy")), "random");
    ck_assert(json_is_true(used(4, "balanced")));
    ck_assert_int_eq(params_int(shown("p"), "count"), 3);

    run_ok(ROUND);
    ck_assert_str_eq(json_string_value(used(5, "strategy")), "margin");
    ck_assert(!used(5, "balanced"));
    run_ok("cartal project set p --unset strategy");
    ck_assert_str_eq(params_string(shown("p"), "strategy"), "cal");
}

TEST(an_encoder_stays_until_it_is_changed)
{
    stack_start("--workers 1");
    tiny_model_write("model", 1);
    import_corpus(20);
    run_ok(ROUND "--encoder model --features vectors --await-vectors --no-wait");
    run_ok(ROUND "--strategy random");
    ck_assert_str_eq(json_string_value(round_field(2, "features")), "both");
    ck_assert_int_ne(run(ROUND "--encoder ./mistyped --await-vectors").status, 0);
    run_ok("cartal backup p | cartal restore - --as copy");
    ck_assert(g_str_has_suffix(params_string(shown("copy"), "encoder"), "/model"));

    run_ok("cartal project set p --features vectors && cartal project set p --unset encoder");
    run_ok(ROUND);
    ck_assert_str_eq(json_string_value(round_field(4, "features")), "ngrams");
    run_ok("cartal project set copy --encoder none");
    ck_assert(!params_string(shown("copy"), "encoder"));
}

TEST(a_setting_outlives_a_round_that_was_queued_before_it)
{
    stack_start("--workers 0");
    import_corpus(20);
    run_ok(ROUND "--strategy random -n 5 --no-wait");
    run_ok("cartal project set p --strategy margin");
    stack_spawn("cartal worker --connect %s", stack_endpoint());
    run_ok("cartal rounds wait p");
    ck_assert_str_eq(params_string(shown("p"), "strategy"), "margin");
    ck_assert_int_eq(params_int(shown("p"), "count"), 5);
}

TEST(settings_that_do_not_go_together_change_nothing)
{
    project_start("id,text\na,first\n");
    run_ok("cartal project set p --top-up 30");
    json_t *before = shown("p");
    assert_contains(run("cartal project set p --overlap 2 -n 40").err, "top-up");
    assert_contains(run("cartal project set p --strategy best").err, "unknown strategy");
    assert_contains(run("cartal project set p --features both").err, "needs --encoder");
    assert_contains(run("cartal project set p --unset overlap").err, "option of rounds");
    assert_contains(run("cartal round p $(seq -f '--where=k=%%g' 10001)").err, "at most 10000");
    ck_assert(json_equal(before, shown("p")));
}
