#include "cartography/learn/data_map.h"
#include "tests/support/test.h"

#include <math.h>

static data_map_t *map_of(const targets_t *targets, const float *outputs, uint32_t epochs)
{
    region_bounds_t bounds;
    params_set_defaults(region_params, &bounds);
    return data_map_new(targets, outputs, epochs, &bounds);
}

/* The label's probability is 3/4, 1/4 and 9/10. */
TEST(the_statistics_match_numbers_worked_by_hand)
{
    OWNED(targets) *targets = targets_new(TASK_CLASSIFY, 1, 2);
    OWNED(data_map) *map = map_of(targets, (float[]){logf(3), 0, 0, logf(3), logf(9), 0}, 3);
    ck_assert_double_eq_tol(map->points[0].confidence, 0.633333, 1e-6);
    ck_assert_double_eq_tol(map->points[0].variability, 0.277889, 1e-6);
    ck_assert_double_eq_tol(map->points[0].correctness, 2.0 / 3, 1e-6);
    ck_assert_double_eq_tol(map->points[0].margin, log(9) / 3, 1e-6);
    ck_assert_uint_eq(map->points[0].forgetting, 1);
}

TEST(regions_follow_rounded_correctness_and_the_variability_tercile)
{
    map_point_t points[] = {
        {.correctness = 0.2f, .variability = 0.1f}, {.correctness = 0.29f, .variability = 0.1f},
        {.correctness = 0.3f, .variability = 0.1f}, {.correctness = 0.8f, .variability = 0.1f},
        {.correctness = 1.0f, .variability = 0.2f}, {.correctness = 0.9f, .variability = 0.3f},
        {.correctness = 0.5f, .variability = 0.4f},
    };
    const region_t expected[] = {REGION_HARD, REGION_HARD,      REGION_AMBIGUOUS, REGION_EASY,
                                 REGION_EASY, REGION_AMBIGUOUS, REGION_AMBIGUOUS};
    region_bounds_t bounds;
    params_set_defaults(region_params, &bounds);
    data_map_assign_regions(&(data_map_t){G_N_ELEMENTS(points), 10, points}, &bounds);
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
        ck_assert_uint_eq(points[i].region, expected[i]);
}

TEST(several_labels_are_judged_by_the_worst)
{
    OWNED(targets) *targets = targets_new(TASK_MULTILABEL, 1, 2);
    targets->values[0] = 1;
    OWNED(data_map) *map = map_of(targets, (float[]){5, logf(3), logf(3), -5}, 2);
    ck_assert_double_eq_tol(map->points[0].confidence, (0.25 + 0.75) / 2, 1e-6);
    ck_assert_double_eq_tol(map->points[0].correctness, 0.5, 1e-6);
}

/* Scores of -2 and 2 have a deviation of 2, so the tolerance is 1. */
TEST(scores_are_judged_against_half_their_deviation)
{
    OWNED(targets) *targets = targets_new(TASK_REGRESS, 2, 1);
    memcpy(targets->values, (float[]){-2, 2}, 2 * sizeof(float));
    OWNED(data_map) *map = map_of(targets, (float[]){-1, 0}, 1);
    ck_assert_double_eq_tol(map->points[0].confidence, 0.5, 1e-6);
    ck_assert_double_eq_tol(map->points[1].confidence, 0.25, 1e-6);
    ck_assert_uint_eq(map->points[1].region, REGION_HARD);
}
