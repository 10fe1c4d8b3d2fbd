#include "cartography/base/rng.h"
#include "sampler/service/access/rate_limit.h"
#include "tests/support/test.h"

PROPERTY_TEST(a_flood_gets_the_rate_and_one_bucket_and_the_stated_wait_is_enough, 20)
{
    rng_t rng = rng_seeded((uint64_t)seed, "rate");
    double rate = 0.5 + (double)rng_below(&rng, 400) / 4, start = 1e6, now = start;
    OWNED(rate_limit) *limit = rate_limit_new(rate);
    double taken = 0;
    while (now < start + 100) {
        double wait = rate_limit_take(limit, "hasty", now);
        if (wait > 0) {
            ck_assert_double_eq(rate_limit_wait(limit, "other", now), 0);
            ck_assert_double_gt(rate_limit_take(limit, "hasty", now + wait / 2), 0);
            now += wait;
            ck_assert_double_eq(rate_limit_take(limit, "hasty", now), 0);
        }
        taken++;
    }
    ck_assert_double_eq_tol(taken, rate * (now - start) + MAX(rate, 1), 1);
}
