/* One share of `make test-kills`, which runs several at once, since each mostly waits. */
#include "tests/support/crashes.h"

#include <stdio.h>
#include <stdlib.h>

TEST(kills_on_a_slow_disk_lose_and_double_nothing)
{
    const char *share = getenv("CARTAL_KILLS_SEED");
    crash_plan_t plan = {
        .seed = share ? g_ascii_strtoull(share, NULL, 10) : 0, .kills = 50, .always_slow = true};
    plan.redis_options = plan.seed % 2 ? NULL : "";
    audit_t audit = crashes_run(&plan);
    printf("kills %zu acknowledged %zu lost %zu doubled %zu\n", plan.kills, audit.acknowledged,
           audit.lost, audit.doubled);
    fflush(stdout);
    assert_flawless(audit);
    /* No kill may look like damage. */
    ck_assert_ptr_null(strstr(read_file("stack.log"), "is damaged"));
}
