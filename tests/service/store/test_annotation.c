#include "tests/support/crowd.h"
#include "tests/support/project.h"

static json_t *ask(const char *annotator)
{
    return stack_call("next", "{'project': 'p', 'annotator': '%s', 'n': 10}", annotator);
}

static const char *history(const char *key)
{
    return rows_column(run_json("cartal history p --json"), key);
}

TEST(a_pool_that_is_leased_differs_from_one_that_is_exhausted)
{
    project_start("id,text\na,first\nb,second\nc,third\n");
    ck_assert_uint_eq(json_array_size(run_json("cartal next p -n 10 --annotator ana --json")), 3);
    ck_assert_str_eq(params_string(ask("ben"), "status"), "leased");
    run_ok("cartal label p %s --annotator ana",
           write_file("done.csv", "id,label\na,x\nb,x\nc,y\n"));
    ck_assert_str_eq(params_string(ask("ana"), "status"), "exhausted");
    run_t result = run_ok("cartal next p -n 10 --annotator ben --json");
    ck_assert_str_eq(result.out, "");
    assert_contains(result.err, "exhausted");
}

static json_t *next_with_key(const char *annotator, err_t *err)
{
    OWNED(client) *client = client_new(&(client_options_t){.endpoint = stack_endpoint()}, err);
    json_t *params = json_pack("{s:s, s:s, s:i}", "project", "p", "annotator", annotator, "n", 10);
    OWNED(message) *reply = client_request(client, "next", params, NULL, "one key", err);
    return reply ? json_incref(message_result(reply)) : NULL;
}

TEST(clients_at_once_get_different_items_and_a_retry_gets_its_own)
{
    stack_start("--workers 0");
    crowd_import("p", 100);
    err_t err;
    json_auto_t *first = next_with_key("ana", &err);
    json_t *rows = run_json("for i in 1 2 3 4 5 6 7; do cartal next p -n 10 --annotator a$i --json "
                            "> got$i & done; wait; cat got?");
    json_auto_t *again = next_with_key("ana", &err), *ids = json_object();
    ck_assert(first && json_equal(first, again));
    json_array_extend(rows, json_object_get(first, "items"));
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_set_new(ids, row_string(rows, i, "id"), json_true());
    ck_assert_uint_eq(json_object_size(ids), 80);
    ck_assert_int_eq(project_count("leased"), 80);
}

TEST(an_abandoned_lease_comes_back_and_its_late_label_is_kept)
{
    project_start("id,text\na,first\nb,second\n");
    run_ok("cartal next p -n 2 --annotator ana --ttl 500");
    json_t *refusal = ask("ben");
    ck_assert_str_eq(params_string(refusal, "status"), "leased");
    ck_assert_double_eq_tol(params_real(refusal, "retry_after"), 450, 50);

    run_ok("cartal renew p --annotator ana --ttl 0.01");
    wait_for(project_count("leased") == 0);
    ck_assert_str_eq(project_next("ben", 2), "a b");
    ck_assert_str_eq(rows_column(run_json("cartal renew p a --annotator ana --json"), "lost"),
                     "[\"a\"]");
    ck_assert_int_eq(params_int(project_label("ana", "a", "x"), "late"), 1);
    ck_assert_str_eq(history("late"), "true");
    ck_assert_str_eq(project_labels(), "a=x b=");
}

TEST(leases_can_be_resumed_and_released)
{
    project_start("id,text\na,first\nb,second\n");
    ck_assert_str_eq(project_next("ana", 2), "a b");
    ck_assert_uint_eq(
        json_array_size(run_json("cartal next p -n 5 --resume --annotator ana --json")), 2);
    run_ok("cartal release p b --annotator ana");
    ck_assert_str_eq(project_next("ben", 2), "b");
    run_ok("cartal release p --annotator ana");
    ck_assert_str_eq(project_next("ben", 2), "a");
}

TEST(an_item_waits_for_its_second_opinion_and_a_tie_is_listed)
{
    project_start("id,text\na,first\n");
    run_ok("cartal project set p --overlap 2");
    project_label("ana", "a", "x");
    ck_assert_str_eq(project_next("ana", 1), "");
    ck_assert_str_eq(rows_column(run_json("cartal next p --annotator ben --json"), "label"), "");
    ck_assert_int_eq(project_count("leased"), 1);
    ck_assert_str_eq(project_next("cem", 1), "");
    project_label("ben", "a", "y");
    ck_assert_str_eq(rows_column(run_json("cartal votes p --json"), "label"), "x y");
    ck_assert_str_eq(rows_column(run_json("cartal conflicts p --json"), "tie"), "true");
    ck_assert_str_eq(project_labels(), "a=");

    run_ok("cartal second-opinion p a");
    ck_assert_str_eq(project_next("cem", 1), "a");
    project_label("cem", "a", "y");
    ck_assert_str_eq(project_labels(), "a=y");
    ck_assert_int_eq(project_count("ties"), 0);
    run_ok("cartal label p %s --final", write_file("final.csv", "id,label\na,z\n"));
    ck_assert_str_eq(project_labels(), "a=z");
    ck_assert_int_eq(project_count("conflicts"), 0);
}

TEST(a_larger_overlap_brings_labeled_items_back_but_not_the_seed)
{
    project_start("id,text,label\na,first,x\nb,second,\n");
    project_label("ana", "b", "y");
    ck_assert_str_eq(project_next("ben", 5), "");
    run_ok("cartal project set p --overlap 2");
    ck_assert_str_eq(project_next("ana", 5), "");
    ck_assert_str_eq(project_next("ben", 5), "b");
}

TEST(a_skipped_item_goes_to_others_only)
{
    project_start("id,text\na,first\nb,second\n");
    const char *top = project_next("ana", 1);
    run_ok("cartal skip p %s --annotator ana", top);
    ck_assert_str_eq(project_next("ana", 5), *top == 'a' ? "b" : "a");
    ck_assert_str_eq(project_next("ben", 5), top);
    ck_assert_str_eq(project_labels(), "a= b=");
    ck_assert_str_eq(history("kind"), "skip");
}

TEST(undo_walks_back_and_the_history_keeps_every_step)
{
    project_start("id,text\na,first\nb,second\n");
    project_label("ana", "a", "x");
    ck_assert_int_eq(params_int(project_label("ana", "a", "y"), "changed"), 1);
    ck_assert_int_eq(params_int(project_label("ana", "a", "y"), "unchanged"), 1);
    project_label("ben", "b", "z");
    run_ok("cartal retract p a --annotator ana");
    for (const char *const *labels = (const char *[]){"a=y b=z", "a=x b=z", "a= b=z", NULL};
         *labels; labels++) {
        run_ok("cartal undo p --annotator ana");
        ck_assert_str_eq(project_labels(), *labels);
    }
    assert_contains(run("cartal undo p --annotator ana").err, "nothing to undo");
    ck_assert_str_eq(history("kind"), "class class class retraction class class retraction");
    ck_assert_str_eq(rows_column(run_json("cartal history p --id b --json"), "annotator"), "ben");
    ck_assert_str_eq(rows_column(run_json("cartal history p --annotator ben --json"), "id"), "b");
}

TEST(a_file_with_one_bad_label_records_none)
{
    stack_start("--workers 0");
    crowd_import("p", 600);
    run_ok("(echo id,label; seq 0 600 | sed 's/$/,x/') > labels.csv");
    assert_contains(run("cartal label p labels.csv").err,
                    "labels.csv, line 602: project 'p' has no item");
    run_ok("cartal project set p --classes y,z --closed; sed -i '$d' labels.csv");
    assert_contains(run("cartal label p labels.csv").err,
                    "labels.csv, line 2: 'x' is not one of the project's classes (y, z)");
    ck_assert_int_eq(project_count("labeled"), 0);
    run_ok("cartal project set p --open && cartal label p labels.csv");
    ck_assert_int_eq(project_count("labeled"), 600);
    ck_assert_uint_eq(json_array_size(run_json("cartal history p --json")), 600);
}

TEST(answered_leases_queue_one_round_as_the_policy_says)
{
    project_start("id,text\na,1st\nb,2nd\nc,3rd\nd,4th\ne,5th\nf,6th\ng,7th\n");
    project_label("ana", "a", "x");
    ck_assert_int_eq(project_count("waiting_rounds"), 0);
    project_next("ana", 9);
    run_ok("cartal project set p --retrain-every 0");
    project_label("ana", "b", "x");
    ck_assert_int_eq(project_count("waiting_rounds"), 0);

    run_ok("cartal project set p --retrain-every 2");
    project_label("ana", "c", "x");
    ck_assert_int_eq(project_count("waiting_rounds"), 0);
    project_label("ana", "d", "y");
    ck_assert_int_eq(project_count("waiting_rounds"), 1);

    /* With no worker, the first round never ends. All later ones merge behind it. */
    run_ok("cartal project set p --retrain-every 1");
    for (const char *id = "efg"; *id; id++)
        project_label("ana", (char[]){*id, 0}, "y");
    ck_assert_int_le(project_count("waiting_rounds"), 2);
}

TEST(a_text_cannot_drive_the_terminal)
{
    project_start("id,text\na,\"red \x1b[31m\nline\"\n");
    ck_assert(!strchr(run_ok("cartal next p --annotator ana").out, '\x1b'));
}
