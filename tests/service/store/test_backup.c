#include "tests/support/crowd.h"
#include "tests/support/project.h"

static const char *contents_of(const char *project)
{
    return run_ok(
               "for c in export history conflicts rounds; do cartal $c %1$s --json || exit; done;"
               "cartal votes %1$s --json | sort; cartal project show %1$s | tail -n +2;"
               "cartal status %1$s | tail -n +2",
               project)
        .out;
}

TEST(a_restored_project_is_the_same_and_goes_its_own_way)
{
    stack_start("--workers 1");
    crowd_import("p", 5000);
    run_ok("cartal project set p --overlap 2 --retrain-every 0 --guidelines Read. --classes e,o;"
           "(echo id,label; seq 0 1199 | awk '{ print $1 \",\" ($1 %% 2 ? \"o\" : \"e\") }') |"
           "cartal label p - --format csv --annotator ana");
    project_label("ben", "1", "e");
    run_ok("cartal round p -n 5 && cartal next p -n 3 --annotator ben");
    const char *before = contents_of("p");
    run_ok("cartal backup p -o p.cartal && cartal backup p | cartal restore - --as copy");
    ck_assert(g_str_equal(contents_of("copy"), before));

    run_ok("cartal undo copy --annotator ben && cartal round copy -n 5");
    ck_assert(g_str_equal(contents_of("p"), before));
    assert_contains(run("cartal restore p.cartal").err, "there is a project 'p' already");
    run_ok("cartal project delete p && cartal restore p.cartal");
    ck_assert(g_str_equal(contents_of("p"), before));
}

TEST(a_backup_under_load_shows_one_moment)
{
    stack_start("--workers 0");
    crowd_import("p", 10000);
    crowd_t *crowd = crowd_start("p", (const char *[]){stack_endpoint(), NULL});
    crowd_await(crowd, 200);
    run_ok("cartal backup p -o p.cartal");
    audit_t audit = crowd_finish(crowd);
    assert_flawless(audit);

    double labeled = row_number(run_json("cartal restore p.cartal --as copy --json"), 0, "labeled");
    ck_assert_uint_eq(json_array_size(run_json("cartal export copy --labeled")), (size_t)labeled);
    const json_t *events = run_json("cartal history copy --json");
    for (size_t i = 0; i < json_array_size(events); i++)
        labeled -= g_str_equal(row_string(events, i, "kind"), "class") ? 1 : -1;
    ck_assert_double_eq(labeled, 0);
}

TEST(a_damaged_backup_is_refused_and_changes_nothing)
{
    project_start("id,text,label\na,first,x\n");
    run_ok("cartal backup p -o good; head -c -3 good > cut; head -c 200 good > short;"
           "(head -c -8 good; printf 1234; tail -c 4 good) > checksum;"
           "zcat good | sed '1s/1/2/' | gzip > newer;"
           "zcat good | sed 's/\"format\":1/\"format\":2/' | gzip > store; : > empty");
    const char *const cases[][2] = {
        {"cut", "damaged"},
        {"short", "damaged"},
        {"checksum", ""},
        {"newer", "of version 2"},
        {"store", "store format 1"},
        {"empty", "not a backup"},
        {"items.csv", "not a backup"},
        {"absent", "cannot open absent"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        run_t result = run("cartal restore %s --as copy", cases[i][0]);
        ck_assert_msg(result.status == 1, "%s was taken", cases[i][0]);
        assert_contains(result.err, cases[i][1]);
    }
    ck_assert_str_eq(rows_column(run_json("cartal projects --json"), "project"), "p");
}

/* The fixture is never made anew: a new format needs a migration, and a fixture beside this one. */
TEST(a_backup_of_version_1_keeps_opening)
{
    stack_start("--workers 1");
    run_ok("cartal restore %s --as p", source_path("tests/service/store/version-1.cartal"));
    ck_assert_str_eq(project_labels(), "a=kind b=harsh c=harsh* d= e=kind f= g= h=harsh i=kind j=");
    ck_assert_str_eq(rows_column(run_json("cartal history p --annotator ana --json"), "kind"),
                     "class class skip");
    ck_assert_str_eq(rows_column(run_json("cartal conflicts p --json"), "id"), "b d");
    ck_assert_str_eq(rows_column(run_json("cartal export p --round 1"), "rank"), "1 2");
    ck_assert_uint_eq(json_array_size(run_json("cartal map p --json")), 5);

    ck_assert_str_eq(project_next("ana", 9), "g j");
    run_ok("cartal undo p --annotator ben");
    run_ok("cartal import p %s",
           write_file("more.csv", "id,text\na,A clear paper.\nk,a CLEAR paper.\n"));
    ck_assert_str_eq(project_labels(),
                     "a=kind b=harsh c=harsh* d=harsh e=kind f= g= h=harsh i=kind j= k=kind*");
    ck_assert_uint_eq(json_array_size(run_json("cartal round p -n 9 --json")), 3);
}
