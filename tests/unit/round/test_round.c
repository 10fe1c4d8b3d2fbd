#include "cartography/base/rng.h"
#include "cartography/round/round.h"
#include "tests/support/corpus.h"
#include "tests/support/inputs.h"
#include "tests/support/test.h"

#include <math.h>

typedef struct {
    pool_t *pool;
    examples_t *labeled;
    bool *eligible;
} setting_t;

static void setting_destroy(setting_t **self_p)
{
    pool_destroy(&(*self_p)->pool);
    examples_destroy(&(*self_p)->labeled);
    g_free((*self_p)->eligible);
    g_clear_pointer(self_p, g_free);
}

/* The pool holds the corpus in the given order, and the corpus's first n_labeled have labels. */
static setting_t *setting_new(const corpus_t *corpus, const uint32_t *order, size_t n_labeled)
{
    size_t n = corpus->texts->n, found = 0;
    OWNED(strings) *texts = order ? strings_select(corpus->texts, order, n) : NULL;
    setting_t *self = g_new(setting_t, 1);
    self->pool = pool_from_texts(texts ? texts : corpus->texts, NULL, SPARSE_NGRAMS);
    self->eligible = g_new(bool, n);
    g_autofree uint32_t *rows = g_new(uint32_t, n), *items = g_new(uint32_t, n);
    for (uint32_t row = 0; row < n; row++) {
        uint32_t item = order ? order[row] : row;
        self->eligible[row] = item >= n_labeled;
        if (item < n_labeled) {
            rows[found] = row;
            items[found++] = item;
        }
    }
    self->labeled =
        examples_from_pool(self->pool, rows, found, targets_select(corpus->targets, items, found));
    return self;
}

static ranking_t *run_round(const round_spec_t *spec, const setting_t *setting)
{
    err_t err = {0};
    ranking_t *ranking =
        round_run(spec, setting->labeled, &(local_pool_t){setting->pool, setting->eligible}, NULL,
                  NULL, &err);
    ck_assert_msg(ranking, "%s", err.message);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (const pick_t *pick = ranking->picks; pick < ranking->picks + ranking->n; pick++)
        ck_assert(setting->eligible[pick->row] && isfinite(pick->score) &&
                  g_hash_table_add(seen, GUINT_TO_POINTER(pick->row)));
    return ranking;
}

static const char *const core_strategies[] = {"cal", "margin", "random"};

PROPERTY_TEST(neither_order_nor_threads_change_the_ranking, 3)
{
    OWNED(corpus) *corpus = corpus_new(1500, 4, 7);
    round_spec_t spec = spec_for(core_strategies[seed], 15);
    spec.top_up = 20;
    g_setenv("CARTAL_THREADS", "1", TRUE);
    OWNED(setting) *plain = setting_new(corpus, NULL, 120);
    OWNED(ranking) *expected = run_round(&spec, plain);

    rng_t rng = rng_seeded((uint64_t)seed, "order");
    g_autofree uint32_t *order = rng_permutation(&rng, 1500);
    g_setenv("CARTAL_THREADS", "4", TRUE);
    OWNED(setting) *shuffled = setting_new(corpus, order, 120);
    OWNED(ranking) *ranking = run_round(&spec, shuffled);
    ck_assert_ptr_null(ranking->fallback);
    ck_assert_uint_eq(ranking->batch, 20);
    ck_assert_uint_eq(ranking->n, 1000);
    for (size_t i = 0; i < ranking->n; i++) {
        ck_assert_uint_eq(order[ranking->picks[i].row], expected->picks[i].row);
        ck_assert_float_eq(ranking->picks[i].score, expected->picks[i].score);
        ck_assert_uint_eq(ranking->picks[i].topped_up, i >= 15 && i < 20);
    }

    spec.seed++;
    OWNED(ranking) *other = run_round(&spec, plain);
    ck_assert_mem_ne(other->picks, expected->picks, 20 * sizeof(pick_t));
}

PROPERTY_TEST(scans_that_travel_and_merge_equal_one_scan, 3)
{
    g_setenv("CARTAL_THREADS", "4", TRUE);
    OWNED(corpus) *corpus = corpus_new(1100, 3, 3);
    OWNED(setting) *setting = setting_new(corpus, NULL, 80);
    memset(setting->eligible, true, 1100);
    round_spec_t spec = spec_for(core_strategies[seed], 10);
    spec.top_up = 14;
    OWNED(ranking) *expected = run_round(&spec, setting);

    err_t err = {0};
    g_autoptr(GByteArray) wire = g_byte_array_new();
    OWNED(fit) *made = round_fit(&spec, setting->labeled, NULL, &err);
    fit_pack(made, wire);
    unpack_t in = unpack_start(wire->data, wire->len);
    OWNED(fit) *fit = fit_unpack(&in);
    const pool_t *pool = setting->pool;
    candidates_t *parts[4];
    ck_assert_uint_eq(pool->n_shards, 4);
    for (size_t s = 0; s < 4; s++) {
        scan_shard_t shard = {pool->shards[s], (uint32_t)pool->first_rows[s], NULL};
        OWNED(candidates) *part = round_scan(&spec, fit, pool->space, &shard, 1);
        candidates_pack(part, g_byte_array_set_size(wire, 0));
        in = unpack_start(wire->data, wire->len);
        parts[3 - s] = candidates_unpack(&in);
    }
    OWNED(candidates) *merged = candidates_merge(parts, 4, &fit->quota);
    OWNED(ranking) *ranking = round_select(&spec, fit, setting->labeled, merged, NULL, &err);
    ck_assert_uint_eq(merged->eligible, 1100);
    ck_assert_uint_eq(ranking->n, expected->n);
    ck_assert_mem_eq(ranking->picks, expected->picks, ranking->n * sizeof(pick_t));
    for (size_t s = 0; s < 4; s++)
        candidates_destroy(&parts[s]);
}

TEST(a_seed_of_one_class_or_none_falls_back_and_says_why)
{
    OWNED(corpus) *corpus = corpus_new(10, 3, 0);
    memset(corpus->targets->classes, 0, 3 * sizeof(uint32_t));
    round_spec_t spec = spec_for("cal", 4);
    OWNED(setting) *one_class = setting_new(corpus, NULL, 3), *none = setting_new(corpus, NULL, 0);
    OWNED(ranking) *first = run_round(&spec, one_class), *second = run_round(&spec, none);
    ck_assert_uint_eq(first->batch, 4);
    assert_contains(first->fallback, "stands in for cal because all labels so far are the same");
    ck_assert_uint_eq(second->batch, 4);
    assert_contains(second->fallback, "no labels");
}

PROPERTY_TEST(a_pool_that_runs_out_gives_what_it_has, 3)
{
    OWNED(corpus) *corpus = corpus_new(23, 2, 0);
    round_spec_t spec = spec_for(core_strategies[seed], 10);
    OWNED(setting) *three_left = setting_new(corpus, NULL, 20),
                   *empty = setting_new(corpus, NULL, 23);
    OWNED(ranking) *three = run_round(&spec, three_left), *none = run_round(&spec, empty);
    ck_assert_uint_eq(three->batch, 3);
    ck_assert_uint_eq(none->n, 0);
}

PROPERTY_TEST(a_blank_row_comes_last, 3)
{
    OWNED(corpus) *corpus = corpus_new(30, 2, 0);
    strings_add(corpus->texts, "Xyqqw wwycx.");
    OWNED(setting) *setting = setting_new(corpus, NULL, 25);
    round_spec_t spec = spec_for(core_strategies[seed], 6);
    OWNED(ranking) *ranking = run_round(&spec, setting);
    ck_assert_uint_eq(ranking->picks[5].row, 30);
}
