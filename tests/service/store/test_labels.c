/* What the store takes as a label, whose it is, and many of them at once. */
#include "proto/message.h"
#include "tests/support/crowd.h"
#include "tests/support/project.h"

#include <signal.h>

/* `n` entries for the item "0", of which the last has this label as JSON. */
static const char *entries_ending_in(const char *label, size_t n)
{
    GString *entries = g_string_new("[");
    for (size_t i = 1; i < n; i++)
        g_string_append(entries, "{\"id\": \"0\", \"label\": 1},");
    g_string_append_printf(entries, "{\"id\": \"0\", \"label\": %s}]", label);
    return test_keep(g_string_free(entries, FALSE));
}

static void assert_refused_everywhere(const char *label, const char *reason)
{
    err_t err;
    for (size_t n = 1; n <= 100; n += 99) {
        ck_assert(!stack_try(&err, "label", "{'project': 'p', 'labels': %s}",
                             entries_ending_in(label, n)));
        assert_contains(err.message, reason);
    }
    json_t *check =
        stack_call("label_check", "{'project': 'p', 'labels': %s}", entries_ending_in(label, 3));
    ck_assert_int_eq(params_int(check, "index"), 2);
    assert_contains(params_string(check, "problem"), reason);
    write_file("row.jsonl", test_keep(g_strdup_printf(
                                "{\"id\": \"0\", \"text\": \"first\", \"label\": %s}\n", label)));
    assert_contains(run("cartal label p row.jsonl").err, reason);
    assert_contains(run("cartal import p row.jsonl").err, reason);
    ck_assert_int_eq(project_count("labeled"), 0);
}

TEST(every_way_in_holds_a_label_to_the_same_rules)
{
    project_start("id,text\n0,first\n");
    run_ok("cartal project set p --task regress");
    assert_refused_everywhere("\"1e39\"", "too large");
    assert_refused_everywhere("\"0x10\"", "is not a number");
    assert_refused_everywhere(run_ok("printf '\"0.%%02000d\"' 1").out, "1024");
    run_ok("cartal project set p --task classify");
    assert_refused_everywhere("[\"a\", \"b\"]", "not multilabel");
    run_ok("cartal project set p --task multilabel");
    assert_refused_everywhere(run_ok("printf '[%%s]' $(seq -s , 1001)").out,
                              "at most 1000 classes");
    run_ok("cartal project set p --classes 1 --closed");
    assert_refused_everywhere("2", "not one of the project's classes");
}

TEST(a_score_from_before_the_rule_is_exported_and_named)
{
    stack_start("--workers 1");
    run_ok("cartal import p %s --task regress",
           write_file("items.csv", "id,text,label\na,first,1\nb,second,2\n"));
    run_ok("r='redis-cli -s %s'; $r HSET $($r KEYS '*:labels') 1 1e39", stack_redis_socket());
    assert_contains(run_ok("cartal export p").out, "1e39");
    assert_contains(run("cartal round p").err, "the score 1e39 of item 'b'");
}

TEST(no_class_applies_is_an_answer_where_a_label_has_several)
{
    project_start("id,text\na,first\n");
    write_file("none.jsonl", "{\"id\": \"a\", \"label\": []}\n");
    err_t err;
    ck_assert(!stack_try(&err, "label", "{'project': 'p', 'labels': [{'id': 'a', 'label': []}]}"));
    assert_contains(err.message, "not multilabel");
    run_ok("cartal project set p --task multilabel && cartal label p none.jsonl --annotator ana");
    project_label("ben", "a", "x");
    ck_assert_int_eq(project_count("ties"), 1);
    run_ok("cartal label p none.jsonl --annotator cem");
    ck_assert_str_eq(project_labels(), "a=[]");
    ck_assert_uint_eq(
        json_array_size(json_object_get(stack_call("status", "{'project': 'p'}"), "classes")), 0);
}

TEST(a_file_that_is_refused_late_records_nothing)
{
    stack_start("--workers 0");
    crowd_import("p", 5000);
    run_ok("(echo id,label,annotator; seq 0 4500 | sed 's/$/,x,ana/'; printf '7,x,%%0300d\\n' 1) > "
           "name.csv;"
           "(echo id,label; seq 0 4096 | sed 's/.*/&,&/') > classes.csv");
    assert_contains(run("cartal label p name.csv").err, "name.csv, line 4503: an annotator's name");
    assert_contains(run("cartal label p classes.csv").err,
                    "classes.csv, line 4098: a project holds at most 4096");
    ck_assert_int_eq(project_count("labeled"), 0);
    ck_assert_str_eq(run_ok("redis-cli -s %s KEYS '*labels:*'", stack_redis_socket()).out, "\n");
}

TEST(a_file_whose_sender_dies_is_recorded_whole)
{
    stack_start("--workers 0");
    crowd_import("p", 2000);
    run_ok("(echo id,label; seq 0 1999 | sed 's/$/,x/') > all.csv");
    GPid sender = stack_spawn("cartal label p all.csv");
    while (project_count("labeled") == 0)
        continue;
    stack_kill(sender, SIGKILL);
    stack_stop();
    stack_start("--workers 0");
    wait_for(project_count("labeled") == 2000);
    ck_assert_uint_eq(json_array_size(run_json("cartal history p --json")), 2000);
}

static json_t *label_with_key(const char *entries, err_t *err)
{
    OWNED(client) *client = client_new(&(client_options_t){.endpoint = stack_endpoint()}, err);
    json_t *params =
        json_pack("{s:s, s:o}", "project", "p", "labels", json_loads(entries, 0, NULL));
    OWNED(message) *reply = client_request(client, "label", params, NULL, "one key", err);
    return reply ? json_incref(message_result(reply)) : NULL;
}

TEST(a_batch_that_is_sent_again_counts_once)
{
    project_start("id,text\n0,first\n");
    err_t err;
    json_auto_t *first = label_with_key(entries_ending_in("2", 100), &err);
    json_auto_t *again = label_with_key(entries_ending_in("2", 100), &err);
    ck_assert_int_eq(params_int(first, "unchanged"), 98);
    ck_assert(json_equal(first, again));
    ck_assert(!label_with_key(entries_ending_in("3", 100), &err));
    assert_contains(err.message, "other parameters");
    ck_assert_str_eq(rows_column(run_json("cartal history p --json"), "key"), "one key one key");
}

TEST(an_annotator_who_is_called_import_is_a_person)
{
    project_start("id,text,label\na,first,x\n");
    json_t *token =
        stack_call("token_create", "{'role': 'annotator', 'project': 'p', 'annotator': 'import'}");
    const char *as_them = test_keep(g_strconcat("--token ", params_string(token, "token"), NULL));
    run_ok("cartal retract p a %s", as_them);
    ck_assert_str_eq(project_labels(), "a=x");
    ck_assert_uint_eq(json_array_size(run_json("cartal history p --json %s", as_them)), 0);

    run_ok("cartal label p %s %s", write_file("own.csv", "id,label,annotator\na,y,import\n"),
           as_them);
    ck_assert_str_eq(rows_column(run_json("cartal votes p --json"), "annotator"), "import import");
    ck_assert_str_eq(rows_column(run_json("cartal votes p --json"), "source"), "import person");
    run_ok("cartal undo p %s", as_them);
    ck_assert_str_eq(project_labels(), "a=x");
    run_ok("cartal retract p a --annotator import");
    ck_assert_str_eq(project_labels(), "a=");
}

TEST(an_import_counts_what_it_cannot_add_to_known_rows)
{
    project_start("id,text,venue,year\na,first,ICLR,2020\nb,second,ICML,2021\n");
    write_file("again.csv", "id,text,year\na,first,2020\nb,second,2022\n");
    json_t *summary = run_json("cartal import p again.csv --json");
    ck_assert_double_eq(row_number(summary, 0, "unchanged"), 2);
    ck_assert_double_eq(row_number(summary, 0, "metadata_ignored"), 1);
}
