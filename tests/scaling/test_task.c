/* Scaling tasks in the service. Every judgment here is simulated. */
#include "proto/params.h"
#include "tests/support/stack.h"

#include <signal.h>
#include <stdlib.h>

/* A text is "size N", and the best is the largest. Items have sizes below 1000, the test's texts
 * sizes from 1000, and the checks' from 2000. */
static void write_questions(const char *name, int first, int n)
{
    g_autoptr(GString) rows = g_string_new("Item1,Item2,Item3,Item4,Best,Worst\n");
    for (int i = first; i < first + 4 * n; i += 4)
        g_string_append_printf(rows, "size %d,size %d,size %d,size %d,2,3\n", i + 1, i + 3, i,
                               i + 2);
    write_file(name, rows->str);
}

static void create(int n_items, const char *options)
{
    stack_start("--workers 0");
    write_questions("test.csv", 1000, 5);
    write_questions("checks.csv", 2000, 10);
    run_ok("seq -f 'size %%g' %d > items.txt && cartal bws create p items.txt %s", n_items,
           options);
}

static long size_of(const json_t *tuple, size_t position)
{
    const json_t *text = json_array_get(json_object_get(tuple, "texts"), position);
    return strtol(json_string_value(text) + strlen("size "), NULL, 10);
}

static json_t *next(const char *annotator, int n)
{
    return stack_call("bws_next", "{'project': 'p', 'annotator': '%s', 'n': %d}", annotator, n);
}

static json_t *tuples_of(const json_t *result)
{
    return json_object_get(result, "items");
}

/* A careless annotator swaps best and worst. */
static void judge(const char *annotator, const json_t *tuples, bool careless)
{
    json_auto_t *judgments = json_array();
    for (size_t t = 0; t < json_array_size(tuples); t++) {
        const json_t *tuple = json_array_get(tuples, t);
        size_t best = 0, worst = 0;
        for (size_t i = 1; i < 4; i++) {
            best = size_of(tuple, i) > size_of(tuple, best) ? i : best;
            worst = size_of(tuple, i) < size_of(tuple, worst) ? i : worst;
        }
        json_array_append_new(judgments,
                              json_pack("{s:s, s:i, s:i}", "id", params_string(tuple, "id"), "best",
                                        (int)(careless ? worst : best), "worst",
                                        (int)(careless ? best : worst)));
    }
    stack_call("bws_judge", "{'project': 'p', 'annotator': '%s', 'judgments': %s}", annotator,
               test_keep(json_dumps(judgments, 0)));
}

/* Judges until nothing more comes, and returns how many tuples that were. */
static size_t work(const char *annotator, bool careless)
{
    size_t total = 0;
    for (json_t *tuples; json_array_size(tuples = tuples_of(next(annotator, 10)));) {
        judge(annotator, tuples, careless);
        total += json_array_size(tuples);
    }
    return total;
}

static json_t *status(void)
{
    return stack_call("bws_status", "{'project': 'p'}");
}

static const char *standing(size_t annotator)
{
    return row_string(json_object_get(status(), "annotators"), annotator, "standing");
}

static void assert_refused(const char *command, const char *message)
{
    run_t result = run("%s", command);
    ck_assert_int_ne(result.status, 0);
    assert_contains(result.err, message);
}

TEST(each_tuple_goes_to_so_many_different_annotators)
{
    create(50, "--annotators 2 --flip");
    ck_assert_uint_eq(work("ana", false), 100);
    json_t *held = tuples_of(next("bo", 30));
    ck_assert_uint_eq(work("cy", false), 70);
    ck_assert_str_eq(params_string(next("cy", 1), "status"), "leased");
    judge("bo", held, false);
    ck_assert_str_eq(params_string(next("di", 1), "status"), "exhausted");
    ck_assert_int_eq(params_int(status(), "judgments"), params_int(status(), "wanted"));

    json_t *result = stack_call("bws_scores", "{'project': 'p', 'limit': 50}");
    const json_t *scores = json_object_get(result, "scores");
    ck_assert_double_eq(row_number(scores, 49, "score"), -1);
    for (size_t i = 0; i < 50; i++) {
        ck_assert_double_eq(row_number(scores, i, "shown"), 16);
        if (!strcmp(row_string(scores, i, "text"), "size 50"))
            ck_assert_double_eq(row_number(scores, i, "score"), -1);
    }
    ck_assert_double_eq(params_real(json_object_get(result, "reliability"), "pearson"), 1);
    ck_assert_str_eq(
        run_ok("cartal bws score --project p -o - | sort").out,
        run_ok("cartal bws export p -o j.csv && cartal bws score j.csv --flip -o - | sort").out);
}

TEST(an_expired_lease_comes_back_and_its_late_judgment_is_kept)
{
    create(50, "--annotators 1");
    json_t *held = tuples_of(
        stack_call("bws_next", "{'project': 'p', 'annotator': 'ana', 'n': 3, 'ttl': 0.001}"));
    g_usleep(5000);
    ck_assert_uint_eq(work("bo", false), 100);
    judge("ana", held, false);
    ck_assert_int_eq(params_int(status(), "judgments"), 103);
}

TEST(undo_and_skip_work_on_tuples)
{
    create(50, "--annotators 1");
    json_t *tuples = tuples_of(next("ana", 1));
    judge("ana", tuples, true);
    json_t *undone = stack_call("undo", "{'project': 'p', 'annotator': 'ana'}");
    ck_assert(json_equal(json_object_get(undone, "texts"),
                         json_object_get(json_array_get(tuples, 0), "texts")));
    ck_assert_int_eq(params_int(status(), "judgments"), 0);
    run_ok("cartal skip p %s --annotator ana", row_string(tuples, 0, "id"));
    ck_assert_uint_eq(work("ana", false), 99);
    ck_assert_uint_eq(work("bo", false), 1);
}

TEST(the_qualification_test_comes_first_and_decides)
{
    create(50, "--annotators 3 --test test.csv");
    json_t *first = next("ana", 10);
    ck_assert_int_eq(params_int(first, "test_left"), 5);
    ck_assert_int_eq(size_of(json_array_get(tuples_of(first), 4), 0), 1017);
    judge("ana", tuples_of(first), false);
    json_t *real = tuples_of(next("ana", 1));
    ck_assert_int_lt(size_of(json_array_get(real, 0), 0), 1000);

    err_t err;
    ck_assert(!stack_try(&err, "bws_judge",
                         "{'project': 'p', 'annotator': 'bo', 'judgments': "
                         "[{'id': '%s', 'best': 0, 'worst': 1}]}",
                         row_string(real, 0, "id")));
    assert_contains(err.message, "test first");
    judge("bo", tuples_of(next("bo", 3)), false);
    json_t *hard = tuples_of(next("bo", 2));
    run_ok("cartal skip p %s %s --annotator bo", row_string(hard, 0, "id"),
           row_string(hard, 1, "id"));
    ck_assert_str_eq(params_string(next("bo", 1), "status"), "excluded");
    ck_assert_str_eq(standing(1), "failed");
    ck_assert_double_eq(row_number(json_object_get(status(), "annotators"), 1, "test"), 0.6);
    ck_assert_int_eq(params_int(status(), "judgments"), 0);

    run_ok("cartal bws admit p bo");
    ck_assert_uint_eq(work("bo", false), 100);
}

TEST(a_check_is_hidden_in_every_run_of_tuples)
{
    create(50, "--checks checks.csv --check-every 10");
    json_t *tuples = tuples_of(next("ana", 50));
    size_t checks[5] = {0};
    for (size_t t = 0; t < 50; t++) {
        const json_t *tuple = json_array_get(tuples, t);
        checks[t / 10] += size_of(tuple, 0) >= 2000;
        ck_assert_uint_eq(json_object_size(tuple), 2);
        ck_assert_uint_eq(strlen(params_string(tuple, "id")), 16);
    }
    ck_assert_mem_eq(checks, ((size_t[]){1, 1, 1, 1, 1}), sizeof checks);
    json_t *again =
        stack_call("bws_next", "{'project': 'p', 'annotator': 'ana', 'n': 50, 'resume': true}");
    ck_assert_uint_eq(json_array_size(tuples_of(again)), 50);
    ck_assert_double_eq(row_number(run_json("cartal status p --json"), 0, "leased"), 50);
}

TEST(many_judgments_at_once_are_all_or_none_and_are_marked)
{
    create(50, "--checks checks.csv --check-every 10");
    json_t *tuples = tuples_of(next("ana", 60));
    json_auto_t *judgments = json_array();
    for (size_t t = 0; t <= 60; t++)
        json_array_append_new(judgments, json_pack("{s:s, s:i, s:i}", "id",
                                                   t < 60 ? row_string(tuples, t, "id") : "absent",
                                                   "best", 0, "worst", 1));
    err_t err;
    ck_assert(!stack_try(&err, "bws_judge", "{'project': 'p', 'annotator': 'ana', 'judgments': %s}",
                         test_keep(json_dumps(judgments, 0))));
    assert_contains(err.message, "no tuple 'absent'");
    ck_assert_int_eq(params_int(status(), "judgments"), 0);

    judge("ana", tuples, true);
    ck_assert_double_eq(row_number(json_object_get(status(), "annotators"), 0, "judgments"), 54);
    ck_assert_str_eq(standing(0), "excluded");
}

TEST(failed_checks_exclude_an_annotator_and_reopen_their_tuples)
{
    create(50, "--annotators 1 --checks checks.csv --check-every 10");
    ck_assert_uint_eq(work("ana", true), 30);
    ck_assert_str_eq(standing(0), "excluded");
    ck_assert_int_eq(params_int(status(), "judgments"), 0);
    ck_assert_uint_eq(work("bo", false), 110);
    ck_assert_str_eq(standing(1), "active");
    ck_assert_uint_eq(json_array_size(run_json("cartal bws export p --json")), 100);
    run_ok("cartal bws admit p ana");
    ck_assert_uint_eq(json_array_size(run_json("cartal bws export p --json")), 127);
}

TEST(an_adaptive_task_spends_its_budget_and_finds_the_order)
{
    create(80, "--adaptive --budget 305");
    ck_assert_int_eq(params_int(status(), "tuples"), 10);
    ck_assert_uint_eq(work("ana", false), 305);
    json_t *scores = run_json("cartal bws score --project p --json");
    for (size_t i = 0; i < 80; i++) {
        double size = g_ascii_strtod(row_string(scores, i, "text") + strlen("size "), NULL);
        ck_assert_double_eq_tol(size, 80 - (double)i, 12);
    }
}

TEST(annotators_who_ask_at_once_get_different_adaptive_tuples)
{
    create(40, "--adaptive");
    run_ok("for a in 1 2 3 4 5 6 7 8; do cartal bws next p --annotator $a -n 5 --json > $a.out & "
           "done; "
           "wait");
    ck_assert_str_eq(run_ok("cat *.out | sort -u | wc -l").out, "40\n");
    ck_assert_int_eq(params_int(status(), "tuples"), 40);
}

TEST(a_repeated_request_gets_the_same_tuples)
{
    create(16, "--adaptive");
    next("ana", 2);
    err_t err;
    OWNED(client) *client = client_new(&(client_options_t){.endpoint = stack_endpoint()}, &err);
    json_auto_t *params = json_pack("{s:s, s:s, s:i}", "project", "p", "annotator", "bo", "n", 2);
    OWNED(message) *first =
        client_request(client, "bws_next", json_incref(params), NULL, "k", &err);
    OWNED(message) *again =
        client_request(client, "bws_next", json_incref(params), NULL, "k", &err);
    ck_assert_uint_eq(json_array_size(tuples_of(message_result(first))), 2);
    ck_assert(json_equal(message_result(first), message_result(again)));
}

TEST(a_restored_task_goes_on_where_it_was)
{
    create(40, "--adaptive --budget 60 --test test.csv --checks checks.csv");
    work("ana", true);
    for (int i = 0; i < 4; i++)
        judge("bo", tuples_of(next("bo", 5)), false);
    const json_t *before = status();
    run_ok("cartal backup p -o p.backup && cartal project delete p && cartal restore p.backup");
    stack_stop();
    stack_start("--workers 0");
    ck_assert(json_equal(status(), before));
    work("bo", false);
    ck_assert_int_eq(params_int(status(), "judgments"), 60);
}

TEST(a_spreadsheet_goes_out_and_comes_back)
{
    create(50, "--quality large");
    assert_contains(run_ok("cartal bws next p --annotator ana -n 3 -o ana.csv").err, "most large");
    run_ok("sed -i '2s/,,,,/,1,4,,/; 3s/,,,,/,b,c,,/' ana.csv");
    ck_assert_double_eq(
        row_number(run_json("cartal bws judge p ana.csv --annotator ana --json"), 0, "added"), 2);
    json_t *rows = run_json("cartal bws export p --json");
    const char *id = row_string(rows, 1, "tuple");
    run_ok("printf 'id,best,worst\\n%s,4,1\\n' | cartal bws judge p - --annotator ana", id);
    const json_t *row = json_array_get(run_json("cartal bws export p --json"), 1);
    ck_assert(
        json_equal(json_object_get(row, "best"), json_array_get(json_object_get(row, "items"), 3)));

    write_file("far.csv", test_keep(g_strdup_printf("id,best,worst\n%s,5,1\n", id)));
    assert_refused("cartal bws judge p far.csv --annotator ana", "past its 4 items");
    write_file("same.csv", test_keep(g_strdup_printf("id,best,worst\n%s,2,2\n", id)));
    assert_refused("cartal bws judge p same.csv --annotator ana", "both best and worst");
}

TEST(labeling_commands_refuse_a_task_and_say_what_to_use)
{
    create(50, "");
    assert_refused("cartal next p --annotator ana", "use bws next");
    assert_refused("cartal export p", "use bws export");
    assert_refused("cartal import p test.csv --text Item1", "is a scaling task");
    assert_refused("cartal project set p --task classify", "stays scaling");
    write_file("l.csv", test_keep(g_strdup_printf("id,label\n%s,x\n",
                                                  row_string(tuples_of(next("ana", 1)), 0, "id"))));
    assert_refused("cartal label p l.csv", "use bws judge");
    assert_refused("cartal import q items.txt && cartal bws next q --annotator ana",
                   "not a scaling task");
}

TEST(a_task_that_cannot_be_made_leaves_no_project)
{
    create(50, "");
    assert_refused("cartal bws create p items.txt", "already");
    assert_refused("head -8 items.txt > few.txt; cartal bws create q few.txt", "at least 9 items");
    assert_refused("cartal bws create q items.txt --size 5 --test test.csv", "must have 5 texts");
    assert_refused("cartal bws create q items.txt --budget 9", "needs --adaptive");
    assert_refused("cartal bws create q --from nowhere", "no project 'nowhere'");
    ck_assert_uint_eq(json_array_size(json_object_get(stack_call("projects", "{}"), "projects")),
                      1);
}

TEST(items_come_from_rounds_and_files)
{
    stack_start("--workers 1");
    run_ok("seq -f 'pool %%g' 100 > pool.txt; seq -f 'extra %%g' 5 > extra.txt; "
           "cartal import source pool.txt");
    assert_refused("cartal bws create p --from source", "no finished round");
    run_ok("cartal round source -n 50 --json > 1.jsonl; cartal round source -n 50 --seed 1 --json "
           "> 2.jsonl");
    double picked =
        g_ascii_strtod(run_ok("cat ?.jsonl | grep -o 'pool [0-9]*' | sort -u | wc -l").out, NULL);
    ck_assert_double_eq(
        row_number(run_json("cartal bws create p extra.txt --from source --json"), 0, "items"),
        picked + 5);
    ck_assert_double_eq(
        row_number(run_json("cartal bws create q --from source --round 2 --json"), 0, "items"), 50);
    ck_assert_double_eq(
        row_number(run_json("cartal bws create r --from source --whole --json"), 0, "items"), 100);
}
