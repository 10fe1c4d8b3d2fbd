/* Expected values that are not worked out beside the test are SciPy's. */
#include "cartography/stats/describe.h"
#include "cartography/stats/inference.h"
#include "cartography/stats/metrics.h"
#include "tests/support/test.h"

#include <math.h>

static const double a[] = {.71, .74, .69, .75, .73, .70}, b[] = {.70, .71, .69, .72, .74, .66};

TEST(welchs_test_matches_a_worked_example)
{
    /* The variances are 1 and 4, so t = -3 / sqrt(5 / 3) with 50 / 17 degrees of freedom. */
    interval_t difference;
    double p = stats_welch_test((double[]){1, 2, 3}, (double[]){3, 5, 7}, 3, &difference);
    ck_assert_double_eq_tol(p, 0.1044789, 1e-6);
    ck_assert_double_eq_tol(difference.high, 1.155400, 1e-5);
}

TEST(summaries_match_scipy)
{
    ck_assert_double_eq_tol(stats_deviation(a, 6), 0.0236643191, 1e-9);
    ck_assert_double_eq_tol(stats_quantile(a, 6, 0.3), 0.705, 1e-9);
    ck_assert_double_eq_tol(stats_skewness(b, 6), -0.3173727248, 1e-9);
    ck_assert_double_eq_tol(stats_pearson(a, b, 6), 0.7113780103, 1e-9);
    ck_assert_double_eq_tol(stats_spearman(a, (double[]){1, 2, 2, 4, 3, 0}, 6), 0.666736691, 1e-9);
    ck_assert_double_nan(stats_pearson(a, (double[6]){0}, 6));
}

TEST(the_paired_test_and_interval_match_scipy)
{
    ck_assert_double_eq_tol(stats_paired_test(a, b, 6), 0.0925150056, 1e-7);
    ck_assert_double_eq_tol(stats_t_interval(a, 6).low, 0.6951658201, 1e-7);
    ck_assert_double_eq_tol(stats_t_interval(a, 6).high, 0.7448341799, 1e-7);
    ck_assert_double_eq(stats_paired_test(a, a, 6), 1);
    ck_assert_double_nan(stats_paired_test(a, b, 1));
}

TEST(holm_multiplies_by_the_comparisons_left_and_keeps_the_order)
{
    double p[] = {0.04, NAN, 0.01, 0.03};
    stats_holm(p, 4);
    ck_assert_double_eq_tol(p[2], 0.03, 1e-12);
    ck_assert_double_eq_tol(p[3], 0.06, 1e-12);
    ck_assert_double_eq_tol(p[0], 0.06, 1e-12);
    ck_assert_double_nan(p[1]);
}

TEST(almost_stochastic_order_tells_dominance_from_a_tie)
{
    const double higher[] = {.81, .84, .79, .85, .83, .80};
    rng_t rng = rng_seeded(0, "test");
    ck_assert_double_lt(stats_aso(higher, 6, a, 6, 0.95, &rng), 0.01);
    ck_assert_double_gt(stats_aso(a, 6, higher, 6, 0.95, &rng), 0.99);
    ck_assert_double_ge(stats_aso(a, 6, a, 6, 0.95, &rng), 0.5);
}

TEST(metrics_match_counts_by_hand)
{
    g_autofree tally_t *tallies =
        metrics_tally((uint32_t[]){0, 0, 0, 1}, (uint32_t[]){0, 0, 1, 1}, 4, 3);
    ck_assert_double_eq_tol(metrics_micro_f1(tallies, 3), 0.75, 1e-12);
    ck_assert_double_eq_tol(metrics_macro_f1(tallies, 3), (0.8 + 2.0 / 3) / 2, 1e-12);
    /* Of four pairs, the positive wins three and ties one. */
    const double scores[] = {0.9, 0.5, 0.5, 0.1};
    const bool positive[] = {true, true, false, false};
    ck_assert_double_eq_tol(metrics_auroc(scores, positive, 4), 0.875, 1e-12);
}
