#include "sampler/library/cartal.h"
#include "tests/support/corpus.h"
#include "tests/support/stack.h"

#include <stdlib.h>

enum {
    TEXTS = 600,
    LABELED = 60
};

PROPERTY_TEST(a_round_picks_what_sample_does, 3)
{
    OWNED(corpus) *corpus = corpus_new(TEXTS, 3, (uint64_t)seed);
    const char *texts[TEXTS], *labels[TEXTS] = {0}, *const names[] = {"a", "b", "c"};
    g_autoptr(GString) seed_file = g_string_new("text,label\n");
    g_autoptr(GString) pool_file = g_string_new(NULL);
    for (size_t i = 0; i < TEXTS; i++) {
        texts[i] = strings_get(corpus->texts, i);
        if (i < LABELED)
            g_string_append_printf(seed_file, "\"%s\",%s\n", texts[i],
                                   labels[i] = names[corpus->targets->classes[i]]);
        else
            g_string_append_printf(pool_file, "%s\n", texts[i]);
    }
    json_t *expected =
        run_json("cartal sample --labeled %s --pool %s -n 7 --top-up 9 --json",
                 write_file("seed.csv", seed_file->str), write_file("pool.txt", pool_file->str));

    cartal_error_t error;
    cartal_pool_t *pool = cartal_pool_new(texts, TEXTS, NULL, &error);
    cartal_round_t *round = cartal_round_new(pool, labels, "{\"count\":7,\"top_up\":9}", &error);
    ck_assert_msg(round, "%s", error.message);
    cartal_pool_free(pool);
    for (size_t i = 0; i < 9; i++) {
        ck_assert_str_eq(texts[cartal_round_pick(round, i)->row], row_string(expected, i, "text"));
        ck_assert_int_eq(cartal_round_pick(round, i)->top_up, i >= 7);
    }
    ck_assert_ptr_null(cartal_round_pick(round, 9));
    ck_assert_double_gt(cartal_round_point(round, 0)->confidence, 0);
    ck_assert_ptr_null(cartal_round_point(round, LABELED));
    cartal_round_free(round);
}

TEST(a_pool_without_labels_falls_back_and_serves_each_text_once)
{
    const char *texts[] = {"Weak paper.", "weak  paper.", "Nice work."};
    for (size_t n = 0; n <= 3; n += 3) {
        cartal_pool_t *pool = cartal_pool_new(texts, n, NULL, NULL);
        cartal_round_t *round = cartal_round_new(pool, NULL, NULL, NULL);
        assert_contains(cartal_round_fallback(round), "no labels");
        ck_assert((cartal_round_pick(round, 1) != NULL) == (n > 0));
        ck_assert_ptr_null(cartal_round_pick(round, 2));
        cartal_round_free(round);
        cartal_pool_free(pool);
    }
}

TEST(errors_have_a_code_and_a_cause)
{
    cartal_error_t error;
    ck_assert_ptr_null(cartal_pool_new((const char *[]){"fine", "caf\xe9"}, 2, NULL, &error));
    ck_assert_str_eq(error.code, "input");
    ck_assert_str_eq(error.message, "text 1 is not UTF-8");

    cartal_pool_t *pool = cartal_pool_new((const char *[]){"fine"}, 1, NULL, &error);
    const char *const wrong[][2] = {{"{\"cuont\": 1}", "cuont"},
                                    {"{\"strategy\": \"best\"}", "unknown strategy"},
                                    {"[]", "JSON object"},
                                    {"{count}", "JSON object"}};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        ck_assert_ptr_null(cartal_round_new(pool, NULL, wrong[i][0], &error));
        ck_assert_str_eq(error.code, "usage");
        assert_contains(error.message, wrong[i][1]);
    }
    cartal_pool_free(pool);
}

TEST(the_client_calls_a_server)
{
    stack_start("--workers 0");
    run_ok("echo hello | cartal import greetings -");
    cartal_error_t error;
    cartal_client_t *client = cartal_client_new(stack_endpoint(), "{\"timeout\": 60}", &error);
    char *status = cartal_client_call(client, "status", "{\"project\": \"greetings\"}", &error);
    ck_assert_msg(status, "%s", error.message);
    assert_contains(status, "\"items\": 1,");
    free(status);
    ck_assert_ptr_null(cartal_client_call(client, "status", "{\"project\": \"absent\"}", &error));
    ck_assert_str_eq(error.code, "not_found");
    cartal_client_free(client);
}
