/* What a round tells its callers: the gauge, notes on options, and replies that are checked. */
#include "cartography/round/check.h"
#include "tests/support/corpus.h"
#include "tests/support/inputs.h"
#include "tests/support/test.h"

#include <math.h>

enum {
    ROWS = 30
};

/* Row i has the value 1 in column i % 2, and `answers` are the classes for the two columns. */
static gauge_t read_gauge(const char *const *names, const uint32_t answers[2])
{
    OWNED(strings) *classes = strings_of(names);
    float values[2 * ROWS] = {0};
    uint64_t fingerprints[ROWS] = {0};
    for (size_t i = 0; i < ROWS; i++)
        values[2 * i + i % 2] = 1;
    OWNED(rows) *rows = rows_from_dense(values, ROWS, 2);
    OWNED(linear) *model = linear_new(rows, (uint32_t)classes->n);
    for (size_t column = 0; column < 2; column++)
        model->dense_weights[column * model->stride + answers[column]] = 1;
    gauge_t gauge = gauge_read(model, TASK_CLASSIFY, classes, &(examples_t){rows, fingerprints});
    for (size_t i = 0; i < ROWS; i++)
        gauge.readings[i].draw = i;
    return gauge;
}

TEST(stability_follows_class_names_and_is_known_for_a_single_class)
{
    const char *two[] = {"b", "c", NULL}, *three[] = {"a", "b", "c", NULL};
    gauge_t gauges[] = {read_gauge(two, (uint32_t[]){0, 1}), read_gauge(three, (uint32_t[]){1, 2}),
                        read_gauge(two, (uint32_t[]){0, 0}), read_gauge(three, (uint32_t[]){1, 1})};
    ck_assert_double_eq(gauge_stability(&gauges[0], &gauges[1], TASK_CLASSIFY), 1);
    ck_assert_double_eq(gauge_stability(&gauges[2], &gauges[3], TASK_CLASSIFY), 1);
    ck_assert_double_eq(gauge_stability(&gauges[1], &gauges[2], TASK_CLASSIFY), 0);
    ck_assert(gauge_varies(&gauges[0], TASK_CLASSIFY) && !gauge_varies(&gauges[2], TASK_CLASSIFY));

    g_autoptr(GByteArray) stored = g_byte_array_new(); /* as the first release packed it */
    pack_u32(stored, 0);
    pack_u32(stored, ROWS);
    pack_array(stored, gauges[0].readings, ROWS, sizeof(reading_t));
    unpack_t in = unpack_start(stored->data, stored->len);
    gauge_t old = gauge_unpack(&in);
    ck_assert(old.n == ROWS && isnan(gauge_stability(&old, &gauges[0], TASK_CLASSIFY)));
    gauge_clear(&old);
    for (size_t i = 0; i < G_N_ELEMENTS(gauges); i++)
        gauge_clear(&gauges[i]);
}

TEST(an_option_that_the_strategy_ignores_gets_a_note)
{
    round_spec_t spec = spec_for("random", 5);
    spec.g = "rbf";
    spec.balanced = true;
    OWNED(strings) *of_round = round_spec_notes(&spec);
    ck_assert_uint_eq(of_round->n, 1);
    ck_assert_str_eq(strings_get(of_round, 0), "--g has no effect on the strategy random");
    spec.picks_only = true;
    OWNED(strings) *of_sample = round_spec_notes(&spec);
    assert_contains(strings_get(of_sample, 1), "--balanced");
    spec.strategy = "cal";
    OWNED(strings) *none = round_spec_notes(&spec);
    ck_assert_uint_eq(none->n, 0);
}

/* Sets `place` to `value` for one check, which must then fail. */
#define ASSERT_REFUSED(place, value, check) \
    do {                                    \
        __typeof__(place) honest = (place); \
        (place) = (value);                  \
        ck_assert_msg((check) < 0, #place); \
        (place) = honest;                   \
    } while (0)

TEST(replies_that_disagree_with_their_question_are_refused)
{
    OWNED(corpus) *corpus = corpus_new(200, 3, 0);
    OWNED(pool) *pool = pool_from_texts(corpus->texts, NULL, SPARSE_NGRAMS);
    OWNED(examples) *labeled = examples_from_pool(pool, NULL, 200, targets_copy(corpus->targets));
    round_spec_t spec = spec_for("cal", 5);
    err_t err = {0};
    OWNED(fit) *fit = round_fit(&spec, labeled, NULL, &err);
    OWNED(candidates) *kept =
        round_scan(&spec, fit, pool->space, &(scan_shard_t){pool->shards[0]}, 1);
    OWNED(ranking) *ranking = round_select(&spec, fit, labeled, kept, NULL, &err);
    question_t asked = {.sparse_dim = SPARSE_COLUMNS, .width = 3, .n_labeled = 200, .n_rows = 200};
#define FIT fit_check(fit, &asked, &err)
#define KEPT candidates_check(kept, &asked, &fit->quota, &err)
#define RANKING ranking_check(ranking, &asked, &fit->quota, &err)
    ck_assert_msg(FIT == 0 && KEPT == 0 && RANKING == 0, "%s", err.message);
    ASSERT_REFUSED(asked.width, 4, FIT);
    ASSERT_REFUSED(asked.n_labeled, 199, FIT);
    ASSERT_REFUSED(fit->quota.expanded, fit->quota.ranked + 1, FIT);
    ASSERT_REFUSED(kept->head->rows->dense_dim, 1, KEPT);
    ASSERT_REFUSED(kept->sample->rows->n, kept->sample->rows->n - 1, KEPT);
    ASSERT_REFUSED(kept->ranked[1].row, kept->ranked[0].row, KEPT);
    ASSERT_REFUSED(kept->ranked[0].key, 1e9f, KEPT);
    ASSERT_REFUSED(kept->head->rows->values[0], NAN, KEPT);
    ASSERT_REFUSED(ranking->picks[0].row, 200, RANKING);
    ASSERT_REFUSED(asked.eligible, (const uint8_t[25]){0}, RANKING);
}
