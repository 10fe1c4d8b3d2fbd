#include "cartography/base/rng.h"
#include "cartography/geometry/design.h"
#include "cartography/geometry/similarity.h"
#include "tests/support/test.h"

#include <math.h>

enum {
    DENSE = 19,
    SPARSE = 40,
};

/* Writes the same rows in full to `full`. */
static rows_t *random_rows(rng_t *rng, size_t n, float (*full)[DENSE + SPARSE])
{
    rows_t *rows = rows_new(DENSE, SPARSE);
    for (size_t i = 0; i < n; i++) {
        g_autofree uint32_t *columns = rng_permutation(rng, SPARSE);
        float values[SPARSE];
        size_t entries = rng_below(rng, 9);
        for (size_t d = 0; d < DENSE; d++)
            full[i][d] = (float)rng_normal(rng);
        for (size_t e = 0; e < entries; e++)
            full[i][DENSE + columns[e]] = values[e] = (float)rng_normal(rng);
        rows_add(rows, (row_t){full[i], columns, values, entries});
    }
    return rows;
}

static double dot(const float *a, const float *b)
{
    double sum = 0;
    for (size_t d = 0; d < DENSE + SPARSE; d++)
        sum += (double)a[d] * b[d];
    return sum;
}

PROPERTY_TEST(cosines_equal_those_of_a_plain_loop, 4)
{
    rng_t rng = rng_seeded((uint64_t)seed, "rows");
    float a[37][DENSE + SPARSE] = {0}, b[70][DENSE + SPARSE] = {0};
    OWNED(rows) *filed = random_rows(&rng, 37, a), *queries = random_rows(&rng, 70, b);
    OWNED(similarity) *similarity = similarity_new(filed);
    OWNED(dense) *cosines = similarity_matrix(similarity, queries);
    double worst = 0;
    for (size_t q = 0; q < 70; q++)
        for (size_t i = 0; i < 37; i++)
            worst = fmax(worst, fabs(dense_row(cosines, q)[i] -
                                     dot(a[i], b[q]) / sqrt(dot(a[i], a[i]) * dot(b[q], b[q]))));
    ck_assert_double_lt(worst, 1e-5);
}

TEST(the_design_weighs_how_much_of_the_pool_is_like_an_item_against_what_is_labeled)
{
    /* The sample has 3 items along x, 2 along y and 1 along z, and one label lies along x. */
    const float axes[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    OWNED(rows) *candidates = rows_from_dense(axes, 3, 3), *labeled = rows_from_dense(axes, 1, 3);
    OWNED(rows) *sample = rows_select(candidates, (uint32_t[]){0, 0, 0, 1, 1, 2}, 6);
    design_entry_t plain = {.weight = 1, .twin = DESIGN_NO_TWIN}, entries[] = {plain, plain, plain};
    design_t design = {labeled, sample, candidates, entries};
    uint32_t order[3];
    float gains[3];
    design_order(&design, 3, order, gains);
    ck_assert(order[0] == 1 && order[1] == 2 && order[2] == 0);
    /* items x covariance^2 / (variance + noise), where the label leaves 1 - 1 / 1.5 of x. */
    ck_assert_double_eq_tol(gains[0], 2 / 1.5, 1e-5);
    ck_assert_double_eq_tol(gains[1], 1 / 1.5, 1e-5);
    ck_assert_double_eq_tol(gains[2], 3.0 / 9 / (1.0 / 3 + 0.5), 1e-5);

    entries[0].part = 1;
    design.limits = (uint32_t[]){1, 1};
    design_order(&design, 3, order, gains);
    ck_assert(order[0] == 1 && order[1] == 0 && order[2] == 2);
    entries[2].given = true;
    design_order(&design, 3, order, gains);
    ck_assert(order[0] == 2 && order[1] == 0 && order[2] == 1);
}
