/* How a project starts, and when it should stop. */
#include "tests/support/stack.h"

static void write_pool(void)
{
    g_autoptr(GString) csv =
        g_string_new("id,text\nw0,World Cup final\nw1,the world cup\nx,a cup for the world\n"
                     "r0,Refund please\nr1,a REFUND now\ny,refunded already\nz,refunded twice\n");
    for (int i = 0; i < 2500; i++)
        g_string_append_printf(csv, "l%d,login number %d\n", i, i);
    write_file("pool.csv", csv->str);
}

static const char *initials(const json_t *rows)
{
    GString *letters = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(rows); i++)
        g_string_append_c(letters, row_string(rows, i, "id")[0]);
    for (size_t i = 1; i < letters->len; i++)
        for (size_t k = i; k > 0 && letters->str[k] < letters->str[k - 1]; k--)
            letters->str[k] = letters->str[k - 1],
            letters->str[k - 1] = row_string(rows, i, "id")[0];
    return test_keep(g_string_free(letters, FALSE));
}

#define KEYWORDS \
    "--keywords 'sport=world cup' --keywords 'billing=invoice, refund' --keywords account=login"

TEST(keywords_find_each_class_until_it_has_a_label)
{
    write_pool();
    const char *expected = run_ok("cartal sample --pool pool.csv -n 7 --json " KEYWORDS).out;
    stack_start("--workers 1");
    run_ok("cartal import p pool.csv");
    json_t *rows = run_json("cartal round p -n 7 --json " KEYWORDS);
    ck_assert_str_eq(initials(rows), "lllrrww");
    assert_contains(expected, row_string(rows, 6, "text"));

    run_ok("cartal label p %s", write_file("first.csv", "id,label\nl0,account\nw0,sport\n"));
    ck_assert_str_eq(initials(run_json("cartal round p -n 2 --json " KEYWORDS)), "rr");
    run_t more = run_ok("cartal round p -n 3 " KEYWORDS);
    assert_contains(more.err, "no item is labeled 'billing' yet");
    assert_contains(more.err, "the keywords match only 2");
    run_ok("cartal label p %s", write_file("second.csv", "id,label\nr0,billing\n"));
    ck_assert_ptr_null(strstr(run_ok("cartal round p " KEYWORDS).err, "keywords"));
    ck_assert_int_eq(run("cartal sample --pool pool.csv --keywords login").status, 2);
}

/* Labels more items, rightly or all the other way, and runs a round. */
static json_t *advance(int *labeled, int count, bool contrary)
{
    g_autoptr(GString) csv = g_string_new("id,label\n");
    for (; count > 0; count--, ++*labeled)
        g_string_append_printf(csv, "%d,%s\n", *labeled, *labeled % 2 == contrary ? "a" : "b");
    run_ok("cartal label p %s && cartal round p --strategy margin",
           write_file("labels.csv", csv->str));
    return run_json("cartal status p --json");
}

TEST(status_advises_stopping_once_predictions_have_settled)
{
    g_autoptr(GString) csv = g_string_new("id,text\n");
    for (int i = 0; i < 600; i++)
        g_string_append_printf(csv, "%d,%s case %d\n", i, i % 2 ? "rain and wind" : "stocks fell",
                               i);
    stack_start("--workers 1");
    run_ok("cartal import p %s", write_file("pool.csv", csv->str));
    int labeled = 0;
    for (int round = 0; round < 3; round++)
        assert_contains(row_string(advance(&labeled, 20, false), 0, "advice"), "too few rounds");
    /* One more label is no evidence that more would change nothing. */
    assert_contains(row_string(advance(&labeled, 1, false), 0, "advice"), "too few rounds");
    json_t *status = advance(&labeled, 19, false);
    assert_contains(row_string(status, 0, "advice"), "consider stopping");
    const json_t *learning = json_object_get(json_array_get(status, 0), "learning");
    ck_assert_uint_eq(json_array_size(learning), 4);
    ck_assert_double_eq(row_number(learning, 3, "labeled"), 80);
    ck_assert_double_eq(row_number(learning, 3, "accuracy"), 1);
    assert_contains(run_ok("cartal status p").out, "biased");
    assert_contains(row_string(advance(&labeled, 300, true), 0, "advice"), "still change");
}
