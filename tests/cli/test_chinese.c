/* A published file of Chinese reviews, from its bytes to a model. */
#include "tests/support/run.h"

DATA_TEST(two_thousand_labels_beat_the_majority_class_by_15_points)
{
    const char *reviews = data_path("as-published/waimai_10k.csv");
    run_ok("awk 'NR == 1 || NR %% 5' '%s' > train.csv", reviews);
    run_ok("awk 'NR == 1 || NR %% 5 == 0' '%s' > test.csv", reviews);
    double majority = g_ascii_strtod(
        run_ok("awk -F, '{ n += $1 == \"0\" } END { print n / (NR - 1) }' test.csv").out, NULL);
    ck_assert_double_eq_tol(majority, 0.666, 0.001);
    json_t *results =
        run_json("cartal compare --train train.csv --test test.csv --strategies random"
                 " --initial 1000 --batch 1000 --rounds 1 --seeds 1 --json");
    ck_assert_double_gt(row_number(results, 0, "final"), majority + 0.15);
}
