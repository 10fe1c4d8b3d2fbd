#include "cartography/base/rng.h"
#include "cartography/bws/design.h"
#include "tests/support/test.h"

static size_t count_shared(const bws_tuples_t *tuples, size_t a, size_t b)
{
    size_t shared = 0, size = tuples->size;
    for (size_t i = 0; i < size * size; i++)
        shared += tuples->items[a * size + i / size] == tuples->items[b * size + i % size];
    return shared;
}

/* Checks every rule the slow way, and returns the most times that any pair meets. */
static int check_design(bws_design_t design, size_t n_items)
{
    err_t err = {0};
    OWNED(bws_tuples) *tuples = bws_design(&design, n_items, &err);
    ck_assert_msg(tuples, "%zu items: %s", n_items, err.message);
    size_t size = tuples->size, wanted = n_items * (size_t)design.appearances;
    ck_assert_uint_eq(tuples->n, (wanted + size - 1) / size);

    g_autofree int *meetings = g_new0(int, n_items *n_items);
    size_t most_shared = 0;
    for (size_t t = 0; t < tuples->n; t++) {
        ck_assert_uint_eq(count_shared(tuples, t, t), size);
        const uint32_t *items = tuples->items + t * size;
        for (size_t i = 0; i < size * size; i++)
            meetings[items[i / size] * n_items + items[i % size]]++;
        for (size_t u = 0; u < t; u++)
            most_shared = MAX(most_shared, count_shared(tuples, t, u));
    }
    ck_assert_uint_le(most_shared, (size_t)design.max_shared);
    int most = 0;
    for (size_t i = 0; i < n_items; i++) {
        int extra = meetings[i * n_items + i] - (int)design.appearances;
        ck_assert(extra == 0 || (extra == 1 && wanted % size));
        for (size_t j = 0; j < i; j++)
            most = MAX(most, meetings[i * n_items + j]);
    }
    return most;
}

PROPERTY_TEST(no_pair_repeats_where_there_is_room, 10)
{
    ck_assert_int_eq(check_design((bws_design_t){4, 8, 2, seed}, 50 + 37 * (size_t)seed), 1);
}

PROPERTY_TEST(other_sizes_keep_the_rules, 8)
{
    rng_t rng = rng_seeded((uint64_t)seed, "sizes");
    bws_design_t design = {2 + (int64_t)rng_below(&rng, 5), 1 + (int64_t)rng_below(&rng, 10), 2,
                           seed};
    ck_assert_int_eq(check_design(design, 201 + rng_below(&rng, 50)), 1);
}

TEST(the_smallest_possible_design_is_found)
{
    ck_assert_int_eq(check_design((bws_design_t){4, 8, 2, 0}, 9), 3);
}

TEST(a_tight_design_is_nearly_even)
{
    ck_assert_int_le(check_design((bws_design_t){4, 8, 2, 0}, 20), 2);
}

TEST(an_impossible_design_says_what_it_takes)
{
    err_t err = {0};
    ck_assert_ptr_null(bws_design(&(bws_design_t){4, 8, 2, 0}, 8, &err));
    assert_contains(err.message, "at least 9 items");
    ck_assert_ptr_null(bws_design(&(bws_design_t){4, 8, 2, 0}, 3, &err));
    assert_contains(err.message, "3 items cannot fill a tuple of 4");
}
