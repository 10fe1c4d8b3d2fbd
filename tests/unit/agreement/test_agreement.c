#include "cartography/agreement/agreement.h"
#include "cartography/base/rng.h"
#include "tests/support/test.h"

#include <math.h>

/* A string for each annotator, with a digit or '.' for each item. */
static votes_t votes_of(const char *const *annotators)
{
    votes_t all = {.n_items = strlen(annotators[0]),
                   .n_annotators = g_strv_length((char **)annotators)};
    vote_t *votes = g_new(vote_t, all.n_items * all.n_annotators);
    for (uint32_t i = 0; i < all.n_items; i++)
        for (uint32_t a = 0; a < all.n_annotators; a++)
            if (annotators[a][i] != '.') {
                votes[all.n++] = (vote_t){i, a, (uint32_t)(annotators[a][i] - '0')};
                all.n_values = MAX(all.n_values, votes[all.n - 1].value + 1);
            }
    test_keep((char *)votes);
    all.votes = votes;
    return all;
}

static double alpha_of(const char *const *annotators, const double *scores)
{
    votes_t votes = votes_of(annotators);
    return krippendorff_alpha(&votes, scores);
}

/* Of 8 values, 3 are 0 and 5 are 1, and one item disagrees: 1 - (8 - 1) * 2 / (2 * 3 * 5). */
TEST(alpha_matches_a_case_worked_by_hand)
{
    ck_assert_double_eq_tol(alpha_of((const char *[]){"00111", "0111.", NULL}, NULL), 16.0 / 30,
                            1e-12);
}

/* The figures are those of the krippendorff package for Python. */
TEST(alpha_handles_missing_votes_and_scores)
{
    const char *table[] = {"123321412...", "1233224125.3", ".3332342251.", "12332441251.", NULL};
    ck_assert_double_eq_tol(alpha_of(table, NULL), 0.743421, 1e-6);
    ck_assert_double_eq_tol(alpha_of(table, (double[]){0, 1, 2, 3, 4, 5}), 0.849107, 1e-6);
}

/* Krippendorff's own figure for that table is 0.815. Only the order of the positions matters. */
TEST(ordinal_alpha_matches_the_published_example)
{
    votes_t votes = votes_of(
        (const char *[]){"123321412...", "1233224125.3", ".3332342251.", "12332441251.", NULL});
    ck_assert_double_eq_tol(ordinal_alpha(&votes, (double[]){0, 1, 2, 3, 4, 5}), 0.815, 5e-4);
    ck_assert_double_eq_tol(ordinal_alpha(&votes, (double[]){0, 9, 8, -3, -40, -41}), 0.815, 5e-4);
}

/* Table 1 of Fleiss (1971): six diagnoses of each of 30 patients, with a kappa of 0.430. Cohen's
 * kappa of the second and third is that of R's package irr. */
TEST(kappas_match_the_published_example)
{
    const char *patients = "444444 222555 233335 555555 222444 113333 333355 113334 114444 555555 "
                           "144444 124444 222333 144444 224445 333335 111455 111112 224444 133555 "
                           "555555 244444 224555 114444 144445 222224 111155 224444 133333 555555";
    vote_t all[30 * 6];
    for (uint32_t v = 0; v < G_N_ELEMENTS(all); v++)
        all[v] = (vote_t){v / 6, v % 6, (uint32_t)(patients[v / 6 * 7 + v % 6] - '1')};
    votes_t votes = {all, G_N_ELEMENTS(all), 30, 6, 5};
    ck_assert_double_eq_tol(fleiss_kappa(&votes), 0.4302445, 1e-7);
    g_autoptr(GArray) pairs = annotator_pairs(&votes, 100);
    ck_assert_uint_eq(pairs->len, 15);
    annotator_pair_t pair = g_array_index(pairs, annotator_pair_t, 5);
    ck_assert(pair.first == 1 && pair.second == 2 && pair.shared == 30);
    ck_assert_double_eq_tol(pair.kappa, 0.631, 5e-4);
}

TEST(pairs_count_only_what_both_have_labeled)
{
    votes_t votes = votes_of((const char *[]){"0..1.", "01.10", "1101.", "....0", NULL});
    g_autoptr(GArray) pairs = annotator_pairs(&votes, 1);
    annotator_pair_t pair = g_array_index(pairs, annotator_pair_t, 0);
    ck_assert(pairs->len == 1 && pair.first == 1 && pair.second == 2 && pair.shared == 3);
    ck_assert_double_eq_tol(pair.agreement, 2.0 / 3, 1e-12);
    ck_assert_double_eq_tol(pair.kappa, 0, 1e-12);
    votes_t alike = votes_of((const char *[]){"11", "11", NULL});
    ck_assert(isnan(fleiss_kappa(&alike)));
}

TEST(alpha_is_undefined_without_pairs_or_variety)
{
    ck_assert(isnan(alpha_of((const char *[]){"0.", ".1", NULL}, NULL)));
    ck_assert(isnan(alpha_of((const char *[]){"11", "11", NULL}, NULL)));
    ck_assert_double_eq(alpha_of((const char *[]){"01", "01", NULL}, NULL), 1);
}

TEST(dawid_skene_leaves_a_symmetric_dispute_tied)
{
    votes_t votes = votes_of((const char *[]){"010", "011", NULL});
    OWNED(dawid_skene) *fit = dawid_skene_fit(&votes);
    ck_assert_uint_eq(fit->values[0], 0);
    ck_assert_uint_eq(fit->values[1], 1);
    ck_assert_uint_eq(fit->values[2], DAWID_SKENE_TIE);
}

PROPERTY_TEST(dawid_skene_finds_the_careful_annotators_and_beats_the_majority, 5)
{
    enum {
        ITEMS = 600,
        PEOPLE = 5
    };
    const double accuracy[PEOPLE] = {0.95, 0.9, 0.55, 0.5, 0.5};
    rng_t rng = rng_seeded((uint64_t)seed, "votes");
    vote_t all[ITEMS * PEOPLE];
    size_t majority_right = 0, right = 0;
    for (uint32_t i = 0; i < ITEMS; i++) {
        size_t correct = 0;
        for (uint32_t a = 0; a < PEOPLE; a++) {
            bool knows = rng_uniform(&rng) < accuracy[a];
            all[i * PEOPLE + a] = (vote_t){i, a, (i + !knows) % 2};
            correct += knows;
        }
        majority_right += 2 * correct > PEOPLE;
    }
    OWNED(dawid_skene) *fit = dawid_skene_fit(&(votes_t){all, G_N_ELEMENTS(all), ITEMS, PEOPLE, 2});
    for (size_t i = 0; i < ITEMS; i++)
        right += fit->values[i] == i % 2;
    ck_assert_uint_gt(right, majority_right + ITEMS / 50);
    for (size_t a = 0; a < PEOPLE; a++)
        ck_assert_double_eq_tol(fit->quality[a], accuracy[a], 0.08);
}
