#include "tests/support/run.h"

/* 60 rows of kind a, 30 of b and 10 of c. */
static void write_rows(void)
{
    g_autoptr(GString) rows = g_string_new("id,text,kind\n");
    for (int i = 0; i < 100; i++)
        g_string_append_printf(rows, "%d,row %d,%s\n", i, i, i < 60 ? "a" : i < 90 ? "b" : "c");
    write_file("rows.csv", rows->str);
}

static const char *count_kinds(const char *options)
{
    return run_ok(
               "cartal draw rows.csv %s --json | grep -o '\"kind\": *\".\"' | tr -d ' ' | sort | "
               "uniq -c | awk '{printf \"%%s \", $1}'",
               options)
        .out;
}

TEST(strata_get_equal_shares_until_one_runs_out)
{
    write_rows();
    ck_assert_str_eq(count_kinds("-n 24 --by kind"), "8 8 8 ");
    ck_assert_str_eq(count_kinds("-n 50 --by kind"), "20 20 10 ");
    assert_contains(run_ok("cartal draw rows.csv -n 50 --by kind").err, "\"c\" ran out");
}

TEST(the_label_column_can_be_named_like_any_other)
{
    write_rows();
    ck_assert_str_eq(run_ok("cartal draw rows.csv --label kind --where kind=b --where kind=c "
                            "--by kind -n 12 --json | grep -c '\"c\"'")
                         .out,
                     "6\n");
}

TEST(the_seed_decides_and_the_order_of_rows_does_not)
{
    write_rows();
    run_ok("(head -1 rows.csv; tail -n +2 rows.csv | tac) > reversed.csv");
    const char *drawn = run_ok("cartal draw rows.csv -n 10 --json | sort").out;
    ck_assert_str_eq(run_ok("cartal draw reversed.csv -n 10 --json | sort").out, drawn);
    ck_assert_str_ne(run_ok("cartal draw rows.csv -n 10 --seed 1 --json | sort").out, drawn);
}

TEST(excluded_texts_stay_out_however_they_are_spaced)
{
    write_rows();
    write_file("seen.txt", "ROW  90\nrow 91\n");
    json_t *rows = run_json("cartal draw rows.csv --where kind=c --exclude seen.txt --set-label x "
                            "-o rest.jsonl && cat rest.jsonl");
    ck_assert_uint_eq(json_array_size(rows), 8);
    ck_assert_str_eq(row_string(rows, 0, "id"), "92");
    ck_assert_str_eq(row_string(rows, 0, "label"), "x");
}

TEST(a_draw_that_cannot_be_made_writes_nothing)
{
    write_rows();
    assert_contains(run("cartal draw rows.csv -n 101 -o out.jsonl").err, "100 distinct texts");
    assert_contains(run("cartal draw rows.csv -n 9 --by kin -o out.jsonl").err,
                    "no column \"kin\"");
    ck_assert(!g_file_test("out.jsonl", G_FILE_TEST_EXISTS));
}
