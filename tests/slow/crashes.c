/* make test-crashes: the long form of the crash test, and the proof that it can fail. */
#include "tests/support/crashes.h"

#include <stdio.h>

static audit_t report(const crash_plan_t *plan)
{
    audit_t audit = crashes_run(plan);
    printf("%zu kills, %s: %zu acknowledged, %zu lost, %zu counted twice\n", plan->kills,
           plan->redis_options, audit.acknowledged, audit.lost, audit.doubled);
    fflush(stdout);
    return audit;
}

PROPERTY_TEST(two_hundred_kills_lose_and_double_nothing, 4)
{
    audit_t audit = report(&(crash_plan_t){(uint64_t)seed, 50, "--appendfsync always"});
    assert_flawless(audit);
}

TEST(a_redis_that_syncs_once_a_second_loses_labels)
{
    ck_assert_uint_gt(report(&(crash_plan_t){0, 60, "--appendfsync everysec"}).lost, 0);
}
