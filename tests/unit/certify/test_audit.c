#include "cartography/base/rng.h"
#include "tests/support/made_up_goal.h"
#include "tests/support/test.h"

#include <math.h>

static const goal_t accuracy = {GOAL_ACCURACY, .level = 0.95, .confidence = 0.95};
static const goal_t recall = {GOAL_RECALL, .level = 0.95, .confidence = 0.95};
static const standing_t ready = {.rows = 6000,
                                 .open_rows = 5000,
                                 .open_texts = 5000,
                                 .answers = 1000,
                                 .error = 0.015,
                                 .picked_error = 0.15};

static draw_t *all_fine(size_t n)
{
    draw_t *draws = g_new(draw_t, n);
    for (size_t i = 0; i < n; i++)
        draws[i] = (draw_t){DRAW_FINE, 1};
    return draws;
}

TEST(the_allowance_is_exact_at_round_numbers)
{
    goal_t ninety = {GOAL_ACCURACY, .level = 0.9};
    ck_assert_uint_eq(goal_allowance(&ninety, &(standing_t){.rows = 100}, 0), 10);
    ck_assert_uint_eq(goal_allowance(&ninety, &(standing_t){.rows = 99}, 0), 9);
    ck_assert_uint_eq(goal_allowance(&recall, &(standing_t){.rows = 999, .found = 18}, 0), 0);
    ck_assert_uint_eq(goal_allowance(&recall, &(standing_t){.rows = 999, .found = 18}, 1), 1);
}

TEST(all_attempts_together_stay_within_the_risk)
{
    double risk = 0;
    for (uint32_t attempts = 0; attempts < 10000; attempts++)
        risk += exp(-goal_evidence(&accuracy, attempts));
    ck_assert(risk <= 0.05 && risk > 0.0499);
}

TEST(a_good_model_is_audited_and_a_poor_one_learns_on)
{
    goal_plan_t now = goal_plan(&accuracy, &ready);
    ck_assert(now.audit);
    ck_assert_double_eq_tol(now.estimate, 1 - 75.0 / 6000, 1e-9);
    standing_t poor = ready;
    poor.error = 0.1;
    poor.picked_error = 0.6;
    goal_plan_t later = goal_plan(&accuracy, &poor);
    ck_assert(!later.audit);
    ck_assert_uint_gt(later.remaining, now.remaining);
}

TEST(few_open_rows_need_no_draw)
{
    standing_t standing = {.rows = 100, .open_rows = 5, .open_texts = 5, .error = 1};
    ck_assert(goal_plan(&accuracy, &standing).audit);
    audit_verdict_t verdict = audit_judge(&accuracy, &standing, NULL, 0);
    ck_assert_int_eq(verdict.status, AUDIT_PASSED);
    ck_assert_double_eq_tol(verdict.low, 0.95, 1e-9);
}

TEST(a_pending_draw_holds_back_all_after_it)
{
    g_autofree draw_t *draws = all_fine(400);
    audit_verdict_t passed = audit_judge(&accuracy, &ready, draws, 400);
    ck_assert_int_eq(passed.status, AUDIT_PASSED);
    ck_assert(passed.low >= 0.95 && passed.estimate > 0.9875 && passed.estimate < 1);
    /* No test can pass sooner than the hypergeometric one: 0.94 ^ 48 is above 0.05. */
    ck_assert(passed.counted > 48 && passed.counted < 100);

    draws[passed.counted].result = DRAW_MISS;
    ck_assert_double_eq(audit_judge(&accuracy, &ready, draws, 400).low, passed.low);
    draws[7].result = DRAW_PENDING;
    audit_verdict_t waiting = audit_judge(&accuracy, &ready, draws, 400);
    ck_assert_int_eq(waiting.status, AUDIT_GOES_ON);
    ck_assert(waiting.counted == 7 && waiting.low < 0.95 && waiting.remaining > 0);
}

TEST(a_failure_comes_early_and_sobers_the_next_plan)
{
    g_autofree draw_t *draws = all_fine(400);
    for (size_t i = 0; i < 400; i += 4)
        draws[i].result = DRAW_MISS;
    audit_verdict_t verdict = audit_judge(&accuracy, &ready, draws, 400);
    ck_assert_int_eq(verdict.status, AUDIT_FAILED);
    ck_assert_uint_lt(verdict.counted, 150);
    standing_t after = ready;
    after.attempts = 1;
    after.optimism = verdict.optimism;
    ck_assert(!goal_plan(&accuracy, &after).audit);
}

TEST(texts_are_drawn_in_proportion_to_their_rows)
{
    int firsts = 0;
    for (uint64_t run = 0; run < 4000; run++) {
        g_autofree uint32_t *order = audit_draw((uint32_t[]){1, 6, 1}, 3, 2, run);
        ck_assert_uint_ne(order[0], order[1]);
        firsts += order[0] == 1;
    }
    ck_assert(firsts > 2900 && firsts < 3100);
}

/* The hardest case: 3 of the misses' texts hold nearly all of their rows, and are rarely met by a
 * draw that ignores copies. The bound may exceed the truth in 1 audit of 30. */
TEST(the_bound_holds_where_copies_hide_the_misses)
{
    enum {
        TEXTS = 2000,
        AUDITS = 300
    };
    g_autofree uint32_t *rows = g_new(uint32_t, TEXTS);
    for (size_t i = 0; i < TEXTS; i++)
        rows[i] = i < 3 ? 38 : 1;
    standing_t start = ready;
    start.rows = 2260;
    start.open_rows = TEXTS + 3 * 37;
    start.open_texts = TEXTS;
    int wrong = 0;
    for (uint64_t run = 0; run < AUDITS; run++) {
        g_autofree uint32_t *order = audit_draw(rows, TEXTS, 300, run);
        draw_t draws[300];
        for (size_t k = 0; k < 300; k++)
            draws[k] = (draw_t){order[k] < 3 ? DRAW_MISS : DRAW_FINE, rows[order[k]]};
        audit_verdict_t verdict = audit_judge(&accuracy, &start, draws, 300);
        wrong += verdict.low > 1 - 38.0 * (double)(3 - verdict.misses) / 2260 + 1e-9;
    }
    ck_assert_int_le(wrong, AUDITS / 30);
}

PROPERTY_TEST(certificates_are_rarely_false_and_mostly_reached, 2)
{
    const goal_t *goal = seed ? &recall : &accuracy;
    int false_ones = 0, reached = 0;
    for (uint64_t project = 0; project < 20; project++) {
        ending_t ending = made_up_goal_run(goal, STORY_BARELY, project);
        ck_assert_double_ge(ending.low, goal->level - 1e-9);
        false_ones += ending.truth < goal->level;
        reached += ending.answered < 1;
    }
    ck_assert_int_le(false_ones, 2);
    ck_assert_int_ge(reached, 18);
}

PROPERTY_TEST(random_labels_are_not_certified_early, 6)
{
    ending_t ending =
        made_up_goal_run(seed % 2 ? &recall : &accuracy, STORY_RANDOM, (uint64_t)seed);
    ck_assert_double_gt(ending.answered, 0.8);
}
