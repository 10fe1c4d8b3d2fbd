/* Work that takes several calls into Redis, state that must not grow, and the operator's caps. */
#include "cartography/base/rng.h"
#include "tests/support/crowd.h"
#include "tests/support/project.h"

enum {
    PEOPLE = 24
};

/* `$p` is the project's prefix. */
static const char *redis(const char *command)
{
    return run_ok("r='redis-cli -s %s'; p=$($r KEYS '*:shard:0'); p=${p%%shard:0}; $r %s",
                  stack_redis_socket(), command)
        .out;
}

static size_t count_next(const char *options)
{
    return json_array_size(run_json("cartal next p --json %s", options));
}

/* The label of the most votes, or "". */
static const char *majority_of(const int *votes)
{
    int counts[2] = {0};
    for (size_t i = 0; i < PEOPLE; i++)
        if (votes[i] >= 0)
            counts[votes[i]]++;
    return counts[0] == counts[1] ? "" : counts[0] > counts[1] ? "c0" : "c1";
}

PROPERTY_TEST(a_crowd_on_one_text_is_counted_like_a_few, 1)
{
    project_start("id,text\na,same\nb,Same\nc,SAME\n");
    int votes[PEOPLE];
    memset(votes, -1, sizeof votes);
    rng_t rng = rng_seeded((uint64_t)seed, "crowd");
    for (int step = 0; step < 120; step++) {
        size_t who = rng_below(&rng, PEOPLE);
        const char *name = test_keep(g_strdup_printf("a%zu", who)), *id = who % 3 ? "a" : "b";
        votes[who] = (int)rng_below(&rng, 5) - 1;
        if (votes[who] < 0)
            stack_call("retract", "{'project': 'p', 'annotator': '%s', 'ids': ['%s']}", name, id);
        else
            project_label(name, id, (votes[who] %= 2) ? "c1" : "c0");
        json_t *items =
            json_object_get(stack_call("items", "{'project': 'p', 'ids': ['c']}"), "items");
        const char *inherited = params_string(json_array_get(items, 0), "label");
        ck_assert_str_eq(inherited ? inherited : "", majority_of(votes));
    }
    size_t standing = 0;
    for (size_t i = 0; i < PEOPLE; i++)
        standing += votes[i] >= 0;
    ck_assert_uint_eq(json_array_size(run_json("cartal votes p --json")), standing);
    run_ok("cartal project set p --retrain-every 0 --overlap %zu", standing + 1);
    ck_assert_str_eq(project_next("new", 1), "a");
    ck_assert_str_eq(project_next("newer", 1), "");
    run_ok("cartal backup p | cartal restore - --as copy");
    ck_assert_uint_eq(json_array_size(run_json("cartal votes copy --json")), standing);
}

TEST(a_state_does_not_grow_with_those_who_score_skip_or_abandon_it)
{
    project_start("id,text\na,first\n");
    run_ok("cartal project set p --task regress --retrain-every 0");
    for (int i = 0; i < 30; i++) {
        stack_call("skip", "{'project': 'p', 'annotator': 'skipper%d', 'ids': ['a']}", i);
        stack_call("next", "{'project': 'p', 'annotator': 'slow%d', 'ttl': 0.001}", i);
        wait_for(project_count("leased") == 0);
    }
    ck_assert_int_eq(project_count("skipped"), 1);
    ck_assert_str_eq(project_next("skipper0", 1), "");
    ck_assert_int_eq(params_int(project_label("slow0", "a", "1e38"), "late"), 1);
    run_ok("(echo id,label,annotator; seq 200 | sed 's/.*/a,&,voter&/') | cartal label p - "
           "--format csv");
    project_label("late", "a", "-1e38");
    run_ok("cartal undo p --annotator slow0 && cartal undo p --annotator late");
    ck_assert_str_eq(project_labels(), "a=100.5");
    ck_assert_int_eq(project_count("skipped"), 0);
    ck_assert_int_lt(g_ascii_strtoll(redis("HSTRLEN ${p}states 0"), NULL, 10), 1000);
}

TEST(leases_are_resumed_renewed_and_released_across_pages)
{
    stack_start("--workers 0");
    crowd_import("p", 500);
    const char *held = project_next("ana", 200);
    ck_assert_uint_eq(count_next("-n 100 --annotator ben"), 100);
    redis("DEL ${p}held"); /* as the first release left it */
    json_t *resumed =
        stack_call("next", "{'project': 'p', 'annotator': 'ana', 'n': 210, 'resume': true}");
    ck_assert_uint_eq(json_array_size(json_object_get(resumed, "items")), 210);
    ck_assert_int_eq(project_count("leased"), 310);
    ck_assert_double_eq(row_number(run_json("cartal renew p --annotator ana --json"), 0, "renewed"),
                        210);

    assert_contains(run("cartal release p %s absent --annotator ana", held).err,
                    "no item 'absent'");
    ck_assert_int_eq(project_count("leased"), 310);
    ck_assert_double_eq(
        row_number(run_json("cartal release p %s --everyone --json", held), 0, "released"), 200);
    ck_assert_double_eq(row_number(run_json("cartal release p --everyone --json"), 0, "released"),
                        110);
    ck_assert_uint_eq(count_next("-n 1000 --annotator cem"), 500);
}

TEST(the_operators_caps_bound_the_count_and_the_time_of_leases)
{
    stack_start("--workers 0 --max-leases 3 --max-lease-ttl 60");
    crowd_import("p", 10);
    json_t *first = stack_call("next", "{'project': 'p', 'annotator': 'ana', 'n': 9, 'ttl': 9999}");
    ck_assert_uint_eq(json_array_size(json_object_get(first, "items")), 3);
    ck_assert_double_eq(params_real(first, "ttl"), 60);
    ck_assert_double_eq(row_number(run_json("cartal renew p --annotator ana --json"), 0, "ttl"),
                        60);
    assert_contains(run_ok("cartal next p --annotator ana").err, "hold 3 items");
    ck_assert_uint_eq(count_next("-n 9 --resume --annotator ana"), 3);

    project_label("ana", row_string(json_object_get(first, "items"), 0, "id"), "x");
    ck_assert_uint_eq(count_next("-n 9 --annotator ana"), 1);
    run_ok("cartal undo p --annotator ana");
    ck_assert_int_eq(project_count("leased"), 3);
}

TEST(long_lists_come_whole_and_in_order)
{
    stack_start("--workers 0");
    run_ok("(echo id,text,label; seq 300 -1 1 | xargs printf '%%01000d\\n' | awk '{ print NR \",\" "
           "NR \",c\" $1 }')"
           "> items.csv; cartal import p items.csv;"
           "(echo id,label; seq 300 | awk '{ print \"1,\" NR %% 2 }')"
           "| cartal label p - --format csv");
    json_t *classes =
        json_object_get(stack_call("project_set", "{'project': 'p', 'closed': true}"), "classes");
    ck_assert_uint_eq(json_array_size(classes), 300);
    for (size_t i = 1; i < 300; i++)
        ck_assert_str_lt(json_string_value(json_array_get(classes, i - 1)),
                         json_string_value(json_array_get(classes, i)));
    json_t *events =
        json_object_get(stack_call("history", "{'project': 'p', 'id': '1'}"), "events");
    ck_assert_uint_eq(json_array_size(events), 301);
    ck_assert_double_eq(row_number(events, 300, "event"), 600);
}

TEST(an_import_searches_no_keys_and_leaves_none)
{
    project_start("id,text,label\na,first,x\n");
    stack_call("import", "{'project': 'p', 'items': [{'text': 'second', 'label': 'y'}]}");
    const char *commands = run_ok("redis-cli -s %s INFO commandstats", stack_redis_socket()).out;
    ck_assert(!strstr(commands, "cmdstat_scan") && !strstr(commands, "cmdstat_keys"));
    ck_assert_str_eq(redis("EXISTS cartal:trash"), "0\n");
}
