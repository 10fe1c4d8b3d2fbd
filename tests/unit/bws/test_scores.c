#include "cartography/bws/luce.h"
#include "cartography/bws/reliability.h"
#include "cartography/stats/describe.h"
#include "tests/support/scaling_study.h"
#include "tests/support/test.h"

#include <math.h>

static const bws_judgment_t three[] = {
    {{0, 1, 2, 3}, .annotator = 0, .size = 4, .best = 0, .worst = 3},
    {{3, 2, 1, 0}, .annotator = 1, .size = 4, .best = 3, .worst = 1},
    {{0, 1, 2, 4}, .annotator = 2, .size = 4, .best = 1, .worst = 2},
};

TEST(counts_are_share_best_minus_share_worst)
{
    g_autofree bws_score_t *scores = bws_score(&(bws_judgments_t){three, 3, 6, 3}, BWS_COUNTS);
    const double expected[] = {2.0 / 3, 1.0 / 3, -2.0 / 3, -0.5, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        ck_assert_double_eq_tol(scores[i].score, expected[i], 1e-12);
    ck_assert(isnan(scores[5].score));
}

TEST(agreement_ignores_the_order_shown)
{
    g_autofree bws_annotator_t *annotators = bws_annotators(&(bws_judgments_t){three, 3, 5, 3});
    ck_assert_double_eq(annotators[0].agreement, 0.5);
    ck_assert_double_eq(annotators[1].agreement, 0.5);
    ck_assert(isnan(annotators[2].agreement));
}

TEST(the_luce_fit_of_pairs_is_bradley_terry)
{
    bws_judgment_t pairs[4000];
    for (size_t j = 0; j < G_N_ELEMENTS(pairs); j++)
        pairs[j] = (bws_judgment_t){{0, 1}, .size = 2, .best = j % 4 == 0, .worst = j % 4 != 0};
    double utility[2], precision[2];
    bws_luce_fit(&(bws_judgments_t){pairs, G_N_ELEMENTS(pairs), 2}, utility, precision);
    ck_assert_double_eq_tol(utility[0] - utility[1], log(3), 1e-3);
}

static double log_posterior(const bws_judgments_t *judgments, const double *u, double prior)
{
    double total = 0;
    for (const bws_judgment_t *j = judgments->all; j < judgments->all + judgments->n; j++) {
        double all = 0, rest = 0;
        for (size_t i = 0; i < j->size; i++) {
            all += exp(u[j->items[i]]);
            rest += i == j->best ? 0 : exp(-u[j->items[i]]);
        }
        total += u[j->items[j->best]] - log(all) - u[j->items[j->worst]] - log(rest);
    }
    for (size_t i = 0; i < judgments->n_items; i++)
        total -= prior * u[i] * u[i] / 2;
    return total;
}

PROPERTY_TEST(no_nudge_improves_the_luce_fit, 4)
{
    enum {
        ITEMS = 60
    };
    OWNED(simulation) *simulation = simulation_new(ITEMS, 0.5 * seed, (uint64_t)seed);
    simulation_run_fixed(simulation, 8, 3);
    bws_judgments_t judgments = simulation_judgments(simulation);
    double utility[ITEMS], precision[ITEMS];
    double prior = bws_luce_fit(&judgments, utility, precision);
    double best = log_posterior(&judgments, utility, prior);
    for (size_t i = 0; i < 2 * ITEMS; i++) {
        double nudge = i % 2 ? 0.01 : -0.01;
        utility[i / 2] += nudge;
        ck_assert_double_lt(log_posterior(&judgments, utility, prior), best);
        utility[i / 2] -= nudge;
    }
}

TEST(the_luce_prior_follows_the_spread_of_the_items)
{
    enum {
        ITEMS = 400
    };
    double utility[ITEMS], precision[ITEMS], spread[2];
    for (int i = 0; i < 2; i++) {
        OWNED(simulation) *simulation = simulation_new(ITEMS, 1 + i, 0);
        simulation_run_fixed(simulation, 8, 3);
        bws_judgments_t judgments = simulation_judgments(simulation);
        spread[i] = 1 / sqrt(bws_luce_fit(&judgments, utility, precision));
    }
    /* Utilities are in units of the noise, so twice the noise is half the spread. */
    ck_assert_double_eq_tol(spread[0] / spread[1], 2, 0.25);
}

/* Against the scores of a far larger study of the same items. */
PROPERTY_TEST(intervals_cover_about_nine_times_in_ten, 2)
{
    enum {
        ITEMS = 500
    };
    bws_method_t method = seed ? BWS_LUCE : BWS_COUNTS;
    OWNED(simulation) *small = simulation_new(ITEMS, 1.2, 1);
    OWNED(simulation) *large = simulation_new(ITEMS, 1.2, 1);
    simulation_run_fixed(small, 8, 6);
    for (int i = 0; i < 40; i++)
        simulation_run_fixed(large, 8, 2);
    bws_judgments_t few = simulation_judgments(small), many = simulation_judgments(large);
    g_autofree bws_score_t *scores = bws_score(&few, method);
    g_autofree bws_score_t *truth = bws_score(&many, method);
    bws_bootstrap(&few, method, 300, 0, scores);
    double covered = 0;
    for (size_t i = 0; i < ITEMS; i++)
        covered += scores[i].low <= truth[i].score && truth[i].score <= scores[i].high;
    ck_assert_double_eq_tol(covered / ITEMS, 0.91, 0.05);
}

static double split_half_at(double noise)
{
    OWNED(simulation) *simulation = simulation_new(400, noise, 0);
    simulation_run_fixed(simulation, 8, 4);
    bws_judgments_t judgments = simulation_judgments(simulation);
    return bws_split_half(&judgments, BWS_COUNTS, 10, 0).pearson;
}

TEST(split_half_runs_from_chance_to_one)
{
    ck_assert_double_eq_tol(split_half_at(0), 1, 1e-9);
    ck_assert_double_eq_tol(split_half_at(1000), 0, 0.1);
}

TEST(adaptive_beats_fixed_on_the_same_simulated_budget)
{
    OWNED(simulation) *fixed = simulation_new(300, 0.5, 0);
    OWNED(simulation) *adaptive = simulation_new(300, 0.5, 0);
    simulation_run_fixed(fixed, 8, 3);
    simulation_run_adaptive(adaptive, fixed->judgments->len);
    g_autofree double *adaptive_scores = simulation_scores(adaptive, BWS_LUCE);
    g_autofree double *fixed_scores = simulation_scores(fixed, BWS_LUCE);
    ck_assert_double_gt(stats_spearman(adaptive_scores, adaptive->truth, 300),
                        stats_spearman(fixed_scores, fixed->truth, 300));
}
