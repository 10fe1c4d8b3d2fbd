/* Duplicates, and how votes become labels. */
#include "cartography/base/rng.h"
#include "tests/support/crowd.h"
#include "tests/support/project.h"

TEST(duplicates_are_served_once_and_inherit_the_label)
{
    project_start("id,text\na,Weak paper.\nb,weak  paper.\nc,Nice work.\n");
    ck_assert_str_eq(project_next("ana", 9), "a c");
    project_label("ana", "a", "x");
    run_ok("cartal import p %s", write_file("later.csv", "id,text\nd,WEAK PAPER.\n"));
    ck_assert_str_eq(project_labels(), "a=x b=x* c= d=x*");
    ck_assert_int_eq(project_count("labeled"), 3);
    ck_assert_str_eq(project_next("ben", 9), "");
    assert_contains(run_ok("cartal export p").out, "inherited");
}

TEST(labels_that_were_given_stay_and_their_conflict_is_listed)
{
    project_start("id,text,label\na,twin,x\nb,Twin,y\nc,TWIN,\n");
    ck_assert_str_eq(project_labels(), "a=x b=y c=");
    ck_assert_int_eq(project_count("labeled"), 2);
    assert_contains(run_ok("cartal conflicts p").out, "import: x, import on b: y");
    run_ok("cartal import p %s", write_file("later.csv", "id,text,label\nd,twin,y\n"));
    ck_assert_str_eq(project_labels(), "a=x b=y c=y* d=y");
    ck_assert_int_eq(project_count("conflicts"), 1);
    ck_assert_uint_eq(json_array_size(run_json("cartal votes p --json")), 3);
}

TEST(thousands_of_labeled_duplicates_keep_the_state_small)
{
    stack_start("--workers 0");
    run_ok("(echo id,text,label; seq 3000 | sed 's/$/,thanks,x/'; echo z,thanks,y) > items.csv;"
           "cartal import p items.csv");
    ck_assert_int_eq(project_count("labeled"), 3001);
    assert_contains(run_ok("cartal conflicts p").out, "import on z: y");
    run_t size =
        run_ok("r='redis-cli -s %s'; $r HSTRLEN $($r KEYS '*:states') 0", stack_redis_socket());
    ck_assert_int_lt(g_ascii_strtoll(size.out, NULL, 10), 1000);
}

TEST(an_annotator_overrules_an_imported_label_until_they_retract)
{
    project_start("id,text,label\na,first,x\n");
    project_label("ana", "a", "y");
    ck_assert_str_eq(project_labels(), "a=y");
    run_ok("cartal retract p a --annotator ana");
    ck_assert_str_eq(project_labels(), "a=x");
}

TEST(scores_are_averaged_and_classes_need_a_majority_each)
{
    project_start("id,text\na,first\n");
    run_ok("cartal project set p --task regress");
    project_label("ana", "a", "1");
    project_label("ben", "a", "2.5");
    ck_assert_str_eq(project_labels(), "a=1.75");
    assert_contains(run("echo '{\"id\": \"a\", \"label\": \"high\"}' | cartal label p -").err,
                    "is not a number");

    run_ok("cartal project delete p && cartal import p items.csv --task multilabel");
    const char *votes[] = {"['b', 'Z', 'c']", "['Z', 'b']", "['d']"};
    for (size_t i = 0; i < G_N_ELEMENTS(votes); i++)
        stack_call("label",
                   "{'project': 'p', 'annotator': 'a%zu', 'labels': [{'id': 'a', 'label': %s}]}", i,
                   votes[i]);
    ck_assert_str_eq(project_labels(), "a=[\"Z\",\"b\"]");
}

TEST(dawid_skene_trusts_the_annotator_who_agrees_with_others)
{
    stack_start("--workers 0");
    crowd_import("p", 41);
    run_ok("vote() { (echo id,label; seq 0 $2 | awk \"{ print \\$1 \\\",c\\\" $3 }\") |"
           "cartal label p - --format csv --annotator $1; };"
           "vote ana 40 '$1 %% 2' && vote ben 39 '$1 %% 2' && vote sloppy 39 'int($1 / 2) %% 2'");
    project_label("sloppy", "40", "c1");
    ck_assert(g_str_has_suffix(project_labels(), " 40="));

    run_ok("cartal project set p --consensus dawid-skene");
    ck_assert(g_str_has_suffix(project_labels(), " 39=c1 40=c0"));
    json_t *report = run_json("cartal agreement p --json");
    ck_assert_double_eq(row_number(report, 0, "shared"), 41);
    ck_assert_double_eq(row_number(report, 0, "ties"), 0);
    /* 61 votes for each class; 20 items disagree in 2 of 3 pairs, and one in its only pair. */
    ck_assert_double_eq_tol(row_number(report, 0, "alpha"), 1 - 121.0 * 42 / (2 * 61 * 61), 1e-6);
    const json_t *people = json_object_get(json_array_get(report, 0), "annotators");
    ck_assert_double_gt(row_number(people, 0, "quality"), 0.9);
    ck_assert_double_lt(row_number(people, 2, "quality"), 0.6);

    run_ok("cartal project set p --consensus majority");
    ck_assert(g_str_has_suffix(project_labels(), " 40="));
}

static void act_at_random(rng_t *rng)
{
    const char *ops[] = {"label", "label", "label", "retract", "skip", "undo", "next", "release"};
    const char *op = ops[rng_below(rng, G_N_ELEMENTS(ops))];
    size_t id = rng_below(rng, 9), class = rng_below(rng, 3), annotator = rng_below(rng, 3);
    g_autofree char *more =
        *op == 'l' ? g_strdup_printf(", 'labels': [{'id': '%zu', 'label': 'c%zu'}], 'final': %s",
                                     id, class, rng_below(rng, 12) ? "false" : "true")
                   : g_strdup_printf(strchr("un", *op) ? "%.0zu" : ", 'ids': ['%zu']",
                                     strchr("un", *op) ? 0 : id);
    err_t err;
    if (!stack_try(&err, op, "{'project': 'p', 'annotator': 'a%zu'%s}", annotator, more))
        assert_contains(err.message, "nothing to undo");
}

static void assert_counts_match_the_export(void)
{
    const json_t *items = json_object_get(stack_call("export", "{'project': 'p'}"), "items");
    json_auto_t *counts = json_object();
    int64_t labeled = 0;
    for (size_t i = 0; i < json_array_size(items); i++) {
        const char *label = params_string(json_array_get(items, i), "label");
        if (label)
            json_object_set_new(counts, label, json_integer(params_int(counts, label) + 1));
        labeled += label != NULL;
    }
    const json_t *status = stack_call("status", "{'project': 'p'}");
    ck_assert_int_eq(params_int(status, "labeled"), labeled);
    ck_assert(json_equal(json_object_get(status, "counts"), counts));
}

PROPERTY_TEST(counts_follow_any_actions_and_undoing_all_restores_the_start, 4)
{
    project_start("id,text,label\n0,p,\n1,p,\n2,p,c0\n3,p,\n4,q,c1\n5,q,\n6,r,\n7,r,\n8,s,\n");
    run_ok("cartal project set p --retrain-every 0 --overlap %d", 1 + seed % 2);
    const char *start = project_labels();
    rng_t rng = rng_seeded((uint64_t)seed, "actions");
    for (int i = 0; i < 80; i++) {
        act_at_random(&rng);
        assert_counts_match_the_export();
    }
    for (int annotator = 0; annotator < 3; annotator++)
        while (stack_try(&(err_t){0}, "undo", "{'project': 'p', 'annotator': 'a%d'}", annotator))
            assert_counts_match_the_export();
    ck_assert_str_eq(project_labels(), start);
    ck_assert_int_eq(project_count("conflicts") + project_count("ties"), 0);
    ck_assert_int_eq(project_count("unlabeled"), 2);
    run_ok("for a in a0 a1 a2; do cartal release p --annotator $a; done");
    ck_assert_str_eq(project_next("new", 9), "6 8");
}
