#include "cartography/base/parallel.h"
#include "cartography/base/rng.h"
#include "cartography/base/strings.h"
#include "tests/support/test.h"

#include <stdatomic.h>

TEST(a_cut_message_stays_valid_utf8)
{
    err_t err = {0};
    g_autoptr(GString) text = g_string_new("\xff");
    while (text->len < 2 * sizeof err.message)
        g_string_append(text, "é");
    ck_assert_int_eq(err_set(&err, ERR_INPUT, "%s", text->str), -1);
    err_prefix(&err, "line %d", 7);
    ck_assert(g_utf8_validate(err.message, -1, NULL));
    ck_assert(g_str_has_prefix(err.message, "line 7: "));
    ck_assert_int_eq(err_code_parse(err_code_name(err.code)), ERR_INPUT);
}

TEST(purposes_get_different_streams)
{
    rng_t a = rng_seeded(1, "a"), again = rng_seeded(1, "a"), b = rng_seeded(1, "b");
    uint64_t first = rng_next(&a);
    ck_assert_uint_eq(first, rng_next(&again));
    ck_assert_uint_ne(first, rng_next(&b));
}

static void count_visit(void *context, size_t task, unsigned lane)
{
    if (lane < parallel_threads())
        atomic_fetch_add((atomic_int *)context + task, 1);
}

TEST(a_parallel_loop_runs_each_task_once)
{
    static atomic_int visits[1000];
    g_setenv("CARTAL_THREADS", "4", TRUE);
    parallel_for(G_N_ELEMENTS(visits), count_visit, visits);
    for (size_t i = 0; i < G_N_ELEMENTS(visits); i++)
        ck_assert_int_eq(visits[i], 1);
}

PROPERTY_TEST(strings_survive_packing_and_every_cut_is_noticed, 10)
{
    rng_t rng = rng_seeded((uint64_t)seed, "strings");
    OWNED(strings) *strings = strings_new();
    for (size_t n = rng_below(&rng, 40); n > 0; n--)
        strings_add_bytes(strings, "some\0bytes", rng_below(&rng, 11));
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    strings_pack(strings, bytes);

    unpack_t in = unpack_start(bytes->data, bytes->len);
    OWNED(strings) *copy = strings_unpack(&in);
    ck_assert_uint_eq(copy->n, strings->n);
    for (size_t i = 0; i < copy->n; i++)
        ck_assert_mem_eq(strings_get(copy, i), strings_get(strings, i),
                         strings_length(strings, i) + 1);
    for (size_t size = 0; size < bytes->len; size++) {
        in = unpack_start(bytes->data, size);
        ck_assert_ptr_null(strings_unpack(&in));
    }
}
