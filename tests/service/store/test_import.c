#include "cartography/base/rng.h"
#include "sampler/formats/npy.h"
#include "tests/support/project.h"

#include <signal.h>
#include <sys/wait.h>

static const char *redis_keys(const char *pattern)
{
    return run_ok("redis-cli -s %s KEYS '%s'", stack_redis_socket(), pattern).out;
}

static void assert_refused(run_t result, const char *message)
{
    ck_assert_int_eq(result.status, 1);
    assert_contains(result.err, message);
}

TEST(a_running_project_takes_new_rows_and_reports_the_others)
{
    project_start("id,text,label\na,first,x\nb,second,\nc,third,\n");
    project_label("ana", "b", "y");
    ck_assert_str_eq(project_next("ana", 1), "c");
    write_file("more.csv", "id,text\n1,one\n2,two\n3,three\n4,four\n5,five\na,first\nb,changed\n");
    run_t result = run_ok("cartal import p more.csv --json");
    assert_contains(result.out, "\"added\": 5, \"unchanged\": 1, \"conflicting\": 1");
    assert_contains(result.err, "more.csv, line 8: skipped, because the project has the id \"b\"");
    ck_assert_str_eq(project_labels(), "a=x b=y c= 1= 2= 3= 4= 5=");
    ck_assert_str_eq(project_next("ben", 9), "1 2 3 4 5");
}

TEST(a_summary_tells_new_labels_from_known_and_changed_ones)
{
    project_start("id,text,label\na,first,harsh\nb,second,harsh\n");
    write_file("more.csv", "id,text,label\na,first,harsh\nb,second,kind\nc,FIRST,kind\n");
    run_t result = run_ok("cartal import p more.csv --json");
    assert_contains(result.out, "\"labels\": 1, \"relabeled\": 1");
    assert_contains(result.err, "the labels of 1 text now disagree");
    assert_contains(run_ok("cartal export p").err, "tied votes leave 1 text");
    assert_contains(run_ok("cartal label p %s", write_file("case.csv", "id,label\nb,Harsh\n")).err,
                    "\"Harsh\" and \"harsh\", which differ only in letter case");
    ck_assert_str_eq(run_ok("cartal import p more.csv").err, "");
}

/* A project's states, labels, counts and events, without their times. */
static json_t *stored_labels(const char *project)
{
    write_file("dump.lua",
               "local p, all = cmsgpack.unpack(redis.call('GET', KEYS[1])), {}\n"
               "for _, key in ipairs({'states', 'labels', 'classes'}) do\n"
               "  local flat = redis.call('HGETALL', p.prefix .. key)\n"
               "  for i = 1, #flat, 2 do\n"
               "    all[key .. flat[i]] = key == 'states' and cmsgpack.unpack(flat[i + 1]) or "
               "flat[i + 1]\n"
               "  end\n"
               "end\n"
               "for _, entry in ipairs(redis.call('XRANGE', p.prefix .. 'log', '-', '+')) do\n"
               "  all[entry[1]] = cmsgpack.unpack(entry[2][2])\n"
               "  all[entry[1]].time = nil\n"
               "end\n"
               "all.counts = {p.events, p.labeled, p.labeled_groups, p.ties, p.queued}\n"
               "return cjson.encode(all)\n");
    return run_json("redis-cli -s %s --eval dump.lua 'cartal:{%s}'", stack_redis_socket(), project);
}

PROPERTY_TEST(labels_that_come_with_their_rows_are_stored_like_later_ones, 3)
{
    const char *const labels[][3] = {
        {"\"x\"", "\"y\"", "null"}, {"[\"x\", \"y\"]", "[\"y\"]", "[]"}, {"0.5", "-2.25", "null"}};
    rng_t rng = rng_seeded((uint64_t)seed, "labels");
    g_autoptr(GString) labeled = g_string_new("");
    g_autoptr(GString) plain = g_string_new("");
    for (int row = 0; row < 300; row++) {
        size_t text = rng_below(&rng, 1000);
        g_string_append_printf(plain, "{\"id\": \"%d\", \"text\": \"t%zu\"}\n", row, text);
        g_string_append_printf(labeled, "{\"id\": \"%d\", \"text\": \"t%zu\", \"label\": %s}\n",
                               row, text, labels[seed][rng_below(&rng, 3)]);
    }
    stack_start("--workers 0");
    write_file("plain.jsonl", plain->str);
    write_file("labeled.jsonl", labeled->str);
    run_ok("cartal import a labeled.jsonl && cartal import b plain.jsonl && "
           "cartal import b labeled.jsonl");
    json_t *at_once = stored_labels("a");
    ck_assert_uint_gt(json_object_size(json_array_get(at_once, 0)), 300);
    ck_assert(json_equal(at_once, stored_labels("b")));
}

TEST(rows_without_a_text_are_reported_by_line)
{
    stack_start("--workers 0");
    write_file("items.jsonl", "{\"id\": 1, \"text\": \"fine\"}\n{\"id\": 2, \"text\": \"\"}\n"
                              "{\"id\": 3, \"text\": \" \"}\n{\"id\": 4}\n");
    run_t result = run_ok("cartal import p items.jsonl --json");
    assert_contains(result.out, "\"added\": 1,");
    assert_contains(result.out, "\"skipped\": 3");
    for (int line = 2; line <= 4; line++)
        assert_contains(result.err,
                        test_keep(g_strdup_printf("items.jsonl, line %d: skipped", line)));
}

TEST(a_file_without_ids_imports_once_and_drops_no_row)
{
    project_start("text\nsame\nsame\nother\n");
    ck_assert_double_eq(row_number(run_json("cartal import p items.csv --json"), 0, "unchanged"),
                        3);
    ck_assert_int_eq(project_count("items"), 3);
    ck_assert_int_eq(project_count("duplicates"), 1);
}

TEST(a_failed_import_changes_nothing_and_leaves_no_keys)
{
    project_start("id,text,label\na,first,x\n");
    run_ok("cartal project set p --closed; seq 9000 | sed 's/.*/{\"text\": \"t&\"}/' > good.jsonl;"
           "(cat good.jsonl; echo '{\"text\": oops}') > bad.jsonl");
    write_file("class.csv", "id,text,label\nb,second,x\nc,third,new\n");
    assert_refused(run("cartal import p bad.jsonl"), "bad.jsonl, line 9001:");
    assert_refused(run("cartal import fresh bad.jsonl"), "bad.jsonl, line 9001:");
    assert_refused(run("cartal import p good.jsonl absent.csv"), "absent.csv");
    assert_refused(run("cartal import p good.jsonl class.csv"),
                   "class.csv, line 3: 'new' is not one of");
    ck_assert_str_eq(project_labels(), "a=x");
    ck_assert_str_eq(rows_column(run_json("cartal projects --json"), "project"), "p");
    wait_for(!strstr(redis_keys("*:keys:*"), "cartal"));
}

PROPERTY_TEST(an_interrupted_import_changes_nothing, 3)
{
    int signal = (int[]){SIGINT, SIGTERM, SIGKILL}[seed];
    project_start("id,text,label\na,first,x\n");
    run_ok("seq 9000 > first.txt; mkfifo silent.txt");
    GPid import = stack_spawn("env --default-signal cartal import p first.txt silent.txt");
    GPid feeder = stack_spawn("sh -c 'exec > silent.txt; echo a row; touch open; exec sleep 600'");
    wait_for(g_file_test("open", G_FILE_TEST_EXISTS));
    for (int part = 0; part < 3; part++) {
        wait_for(strstr(redis_keys("*:keys:*"), test_keep(g_strdup_printf(":keys:%d", part))));
    }
    /* As at a terminal, the feeder goes too, and its end looks like the end of the file. */
    kill(import, signal);
    stack_kill(feeder, SIGKILL);
    ck_assert_int_eq(WTERMSIG(stack_kill(import, 0)), signal);
    ck_assert_str_eq(project_labels(), "a=x");
    if (signal != SIGKILL)
        wait_for(!strstr(redis_keys("*:keys:*"), "cartal"));
}

TEST(a_dry_run_shows_the_reading_and_needs_no_stack)
{
    write_file("items.csv", "Sentence;Class;year\nGood;x;2020\nBad;;2021\n");
    json_t *files = run_json("cartal import p items.csv --dry-run --json");
    ck_assert_str_eq(row_string(files, 0, "text_column"), "Sentence");
    ck_assert_double_eq(row_number(files, 0, "labeled"), 1);
    ck_assert_str_eq(rows_column(json_object_get(json_array_get(files, 0), "preview"), "text"),
                     "Good Bad");
}

TEST(the_first_labels_choose_the_task_unless_it_was_given)
{
    project_start("id,text\na,first\n");
    write_file("scores.csv", "id,text,label\nb,second,0.5\nc,third,1.25\nd,fourth,-2\n");
    ck_assert_str_eq(row_string(run_json("cartal import p scores.csv --json"), 0, "task"),
                     "regress");
    assert_refused(run("cartal import p items.csv --task classify"), "has the task regress");
    run_ok("cartal import q items.csv --task classify");
    ck_assert_str_eq(row_string(run_json("cartal import q scores.csv --json"), 0, "task"),
                     "classify");
}

TEST(vectors_must_fit_the_items_and_the_project)
{
    stack_start("--workers 0");
    const float values[] = {1, 2, 3, 4, 5, 6};
    npy_write("2x3.npy", values, 2, 3, &(err_t){0});
    npy_write("3x2.npy", values, 3, 2, &(err_t){0});
    write_file("two.txt", "one\ntwo\n");
    write_file("three.txt", "three\nfour\nfive\n");
    assert_refused(run("cartal import p three.txt --vectors 2x3.npy"), "2 vectors for 3 items");
    assert_refused(run("cartal import p two.txt --vectors 3x2.npy"), "3 vectors for 2 items");
    run_ok("cartal import p two.txt --vectors 2x3.npy");
    assert_refused(run("cartal import p three.txt --vectors 3x2.npy"), "of 3 numbers, not 2");
    assert_refused(run("cartal import p three.txt"), "of 3 numbers, not 0");
    ck_assert_int_eq(project_count("dimension"), 3);
}

TEST(libsvm_rows_come_back_as_such_and_do_not_mix_with_texts)
{
    stack_start("--workers 0");
    const char *rows = "1 1:0.5 7:1\n-1 2:3\n";
    run_ok("cartal import p %s", write_file("rows.libsvm", rows));
    ck_assert_str_eq(run_ok("cartal export p --format libsvm").out, rows);
    assert_refused(run("echo words | cartal import p - --format lines"), "holds LIBSVM rows");
}

PROPERTY_TEST(export_then_import_is_the_identity, 3)
{
    const char *format = (const char *[]){"jsonl", "csv", "json"}[seed];
    stack_start("--workers 0");
    write_file(
        "items.jsonl",
        "{\"id\":\"007\",\"text\":\"=1+1, \\\"quoted\\\"\\n😀\",\"label\":\"x\",\"by\":\"é\"}\n"
        "{\"id\":\"b\",\"text\":\"Twin\",\"label\":\"y\",\"by\":\"z\"}\n"
        "{\"id\":\"c\",\"text\":\"twin\",\"by\":\"z\"}\n{\"id\":\"d\",\"text\":\"none\",\"by\":"
        "\"z\"}\n");
    run_ok("cartal import q items.jsonl && cartal export q -o out.%s && cartal import p out.%s",
           format, format);
    ck_assert_str_eq(run_ok("cartal export p").out, run_ok("cartal export q").out);
    ck_assert_str_eq(project_labels(), "007=x b=y c=y* d=");
    ck_assert_str_eq(rows_column(run_json("cartal export p --labeled"), "id"), "007 b c");
}

/* Imports of any size merge the index's runs in ever different ways. */
PROPERTY_TEST(every_id_stays_findable_over_many_imports, 2)
{
    stack_start("--workers 0");
    rng_t rng = rng_seeded((uint64_t)seed, "sizes");
    size_t n = 0;
    for (int i = 0; i < 12; i++) {
        size_t first = rng_below(&rng, n + 1), more = 1 + rng_below(&rng, i % 4 ? 40 : 6000);
        json_t *summary =
            run_json("seq %zu %zu | awk '{ print \"{\\\"id\\\":\" $1 \",\\\"text\\\":\\\"t\" "
                     "$1 %% 3000 \"\\\"}\" }' | cartal import p - --json",
                     first, n + more - 1);
        ck_assert_double_eq(row_number(summary, 0, "unchanged"), (double)(n - first));
        ck_assert_double_eq(row_number(summary, 0, "added"), (double)more);
        n += more;
    }
    ck_assert_uint_eq((size_t)project_count("unlabeled"), MIN(n, 3000));
    run_ok("(echo id,label; seq 0 %zu | sed 's/$/,x/') | cartal label p - --format csv",
           MIN(n, 3000) - 1);
    ck_assert_uint_eq((size_t)project_count("labeled"), n);
    ck_assert_uint_eq(json_array_size(run_json("cartal export p --labeled")), n);
}

TEST(a_batch_exports_with_its_ranks_and_metadata)
{
    stack_start("--workers 1");
    write_file("items.csv", "id,text,label,year\na,good,x,1\nb,bad,y,2\nc,good or bad,,3\n"
                            "d,very good,,3\ne,very bad,,3\n");
    run_ok("cartal import p items.csv");
    assert_refused(run("cartal export p --batch"), "no finished round");
    const char *picks = rows_column(run_json("cartal round p -n 2 --json"), "id");
    json_t *batch = run_json("cartal export p --batch");
    ck_assert_str_eq(rows_column(batch, "id"), picks);
    ck_assert_str_eq(rows_column(batch, "rank"), "1 2");
    ck_assert_str_eq(rows_column(batch, "year"), "3 3");
    ck_assert(json_equal(run_json("cartal export p --round 1"), batch));
    assert_refused(run("cartal export p --round 2"), "no round 2");
}

TEST(a_deleted_project_frees_its_keys_and_spares_the_others)
{
    project_start("id,text,label\na,first,x\n");
    run_ok("cartal import p2 items.csv && cartal project delete p2");
    assert_refused(run("cartal status p2"), "there is no project 'p2'");
    wait_for(!strstr(redis_keys("cartal:{p2}:*"), ":shard:"));
    ck_assert_str_eq(project_labels(), "a=x");
    ck_assert_int_eq(run("cartal import 'no*name' items.csv").status, 2);
}
