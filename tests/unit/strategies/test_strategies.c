#include "cartography/base/rng.h"
#include "cartography/round/round.h"
#include "cartography/strategies/choose.h"
#include "tests/support/corpus.h"
#include "tests/support/inputs.h"
#include "tests/support/test.h"

#include <math.h>

enum {
    N_STRATEGIES = 16,
    N_ITEMS = 160,
    DIM = 8,
};

/* The first targets->n rows of the pool are labeled. Takes the targets. */
static ranking_t *pick_from(const pool_t *pool, targets_t *targets, round_spec_t spec)
{
    OWNED(examples) *labeled = examples_from_pool(pool, NULL, targets->n, targets);
    g_autofree bool *eligible = g_new(bool, pool->n);
    for (size_t row = 0; row < pool->n; row++)
        eligible[row] = row >= targets->n;
    err_t err = {0};
    ranking_t *ranking =
        round_run(&spec, labeled, &(local_pool_t){pool, eligible}, NULL, NULL, &err);
    ck_assert_msg(ranking, "%s: %s", spec.strategy, err.message);
    ck_assert_uint_eq(ranking->batch, (size_t)spec.count);
    for (const pick_t *pick = ranking->picks; pick < ranking->picks + ranking->n; pick++) {
        ck_assert_msg(eligible[pick->row] && isfinite(pick->score), "%s", spec.strategy);
        eligible[pick->row] = false;
    }
    return ranking;
}

static targets_t *first_labels(const corpus_t *corpus, size_t n, task_t task)
{
    targets_t *targets = targets_new(task, n, task == TASK_REGRESS ? 1 : corpus->targets->width);
    for (size_t i = 0; i < n; i++) {
        uint32_t class = corpus->targets->classes[i];
        if (task == TASK_CLASSIFY)
            targets->classes[i] = class;
        else if (task == TASK_REGRESS)
            targets->values[i] = (float)class / 2;
        else
            targets->values[i * targets->width + class] = targets->values[i * targets->width] = 1;
    }
    return targets;
}

/* Each class lies around an axis of its own. */
static vectors_t *vectors_around_axes(const targets_t *classes, double spread)
{
    rng_t rng = rng_seeded(0, "vectors");
    g_autofree float *values = g_new(float, classes->n *DIM);
    for (size_t at = 0; at < classes->n * DIM; at++)
        values[at] = (float)(spread * rng_normal(&rng) + (at % DIM == classes->classes[at / DIM]));
    return vectors_new(values, classes->n, DIM);
}

PROPERTY_TEST(every_strategy_answers_on_all_features_and_tasks_whatever_the_threads, N_STRATEGIES)
{
    ck_assert_ptr_null(strategies[N_STRATEGIES]);
    OWNED(corpus) *corpus = corpus_new(N_ITEMS, 3, 0);
    OWNED(vectors) *vectors = vectors_around_axes(corpus->targets, 0.6);
    round_spec_t spec = spec_for(strategies[seed]->name, 7);
    for (task_t task = TASK_CLASSIFY; task <= TASK_REGRESS; task++) {
        for (int dense = 0; dense < 2; dense++) {
            OWNED(pool) *pool =
                pool_from_texts(corpus->texts, dense ? vectors : NULL,
                                dense && task == TASK_CLASSIFY ? SPARSE_NONE : SPARSE_NGRAMS);
            g_setenv("CARTAL_THREADS", "1", TRUE);
            OWNED(ranking) *alone = pick_from(pool, first_labels(corpus, 32, task), spec);
            g_setenv("CARTAL_THREADS", "3", TRUE);
            OWNED(ranking) *shared = pick_from(pool, first_labels(corpus, 32, task), spec);
            ck_assert_mem_eq(alone->picks, shared->picks, alone->n * sizeof(pick_t));
        }
    }
}

PROPERTY_TEST(every_strategy_starts_without_labels_and_the_diverse_ones_visit_each_group,
              N_STRATEGIES)
{
    OWNED(corpus) *corpus = corpus_new(12, 3, 0);
    for (uint32_t i = 0; i < 12; i++)
        corpus->targets->classes[i] = i / 4;
    OWNED(vectors) *vectors = vectors_around_axes(corpus->targets, 0.02);
    OWNED(pool) *pool = pool_from_texts(corpus->texts, vectors, SPARSE_NONE);
    const char *name = strategies[seed]->name;
    OWNED(ranking) *ranking = pick_from(pool, targets_new(TASK_CLASSIFY, 0, 0), spec_for(name, 3));
    if (strategies[seed]->needs_model)
        assert_contains(ranking->fallback, "there are no labels yet");
    unsigned visited = 0;
    for (size_t i = 0; i < 3; i++)
        visited |= 1U << ranking->picks[i].row / 4;
    if (g_strv_contains((const char *[]){"coreset", "typiclust", "probcover", "dal", NULL}, name))
        ck_assert_msg(visited == 7, "%s", name);
}

TEST(coreset_tells_groups_apart_that_lie_in_one_direction)
{
    OWNED(corpus) *corpus = corpus_new(12, 3, 0);
    float values[24];
    for (size_t at = 0; at < 24; at++)
        values[at] = (float)(10 * (at >> 3)) + (float)(at % 3 + 1) / 10;
    OWNED(vectors) *vectors = vectors_new(values, 12, 2);
    OWNED(pool) *pool = pool_from_texts(corpus->texts, vectors, SPARSE_NONE);
    OWNED(ranking) *ranking =
        pick_from(pool, targets_new(TASK_CLASSIFY, 0, 0), spec_for("coreset", 3));
    ck_assert_uint_eq(ranking->picks[0].row / 4, 2);
    ck_assert_uint_eq(ranking->picks[1].row / 4, 0);
    ck_assert_uint_eq(ranking->picks[2].row / 4, 1);
}

/* With `crowd` near-copies on the model's border, and other texts a little off it. */
static size_t count_pumps(const char *strategy, unsigned crowd)
{
    OWNED(strings) *texts = strings_of((const char *[]){
        "alpha good", "beta bad", "alpha fine good", "beta poor bad", "good fine", "bad poor",
        "the alpha valve near the north gate hums", "a beta invoice arrived late on monday",
        "fine weather for the long harbor walk", "poor lighting in our second meeting room",
        "valve gate north hums good", "invoice arrived late monday bad",
        "weather harbor long walk good", "lighting second meeting room bad", NULL});
    OWNED(corpus) *others = corpus_new(crowd - 20, 2, 0);
    for (size_t i = 0; i < others->texts->n; i++)
        strings_add(texts,
                    test_keep(g_strconcat("alpha good ", strings_get(others->texts, i), NULL)));
    size_t first = texts->n;
    for (unsigned i = 1; i <= crowd; i++)
        strings_add(texts, test_keep(g_strdup_printf("pump %u fault", i)));
    OWNED(pool) *pool = pool_from_texts(texts, NULL, SPARSE_NGRAMS);
    targets_t *targets = targets_new(TASK_CLASSIFY, 6, 2);
    for (uint32_t i = 0; i < 6; i++)
        targets->classes[i] = i % 2;
    OWNED(ranking) *ranking = pick_from(pool, targets, spec_for(strategy, 5));
    size_t pumps = 0;
    for (size_t i = 0; i < 5; i++)
        pumps += ranking->picks[i].row >= first;
    return pumps;
}

TEST(the_default_does_not_fill_a_batch_with_near_copies)
{
    ck_assert_uint_eq(count_pumps("margin", 20), 5);
    ck_assert_uint_le(count_pumps("cal", 20), 2);
    ck_assert_uint_le(count_pumps("cal", 600), 2); /* more than the shortlist holds */
}

TEST(certainty_and_an_unused_class_give_finite_numbers)
{
    ck_assert_double_eq(choose_entropy(TASK_CLASSIFY, (float[]){1, 0, 0}, 3), 0);
    ck_assert_double_eq_tol(choose_entropy(TASK_CLASSIFY, (float[]){.5F, .5F, 0}, 3), 0.693147,
                            1e-6);
    ck_assert_double_nan(choose_entropy(TASK_CLASSIFY, (float[]){NAN, .5F, .5F}, 3));
    OWNED(targets) *targets = targets_new(TASK_CLASSIFY, 4, 3);
    targets->classes[3] = 2;
    g_autofree float *weights = targets_balance(targets);
    ck_assert_float_finite(weights[1]);
    ck_assert_double_eq_tol(weights[2], 3 * weights[0], 1e-5);
}

TEST(relevance_finds_the_target_or_each_class_in_turn)
{
    OWNED(corpus) *corpus = corpus_new(N_ITEMS, 3, 0);
    OWNED(vectors) *vectors = vectors_around_axes(corpus->targets, 0.2);
    OWNED(pool) *pool = pool_from_texts(corpus->texts, vectors, SPARSE_NONE);
    OWNED(strings) *classes = strings_of((const char *[]){"a", "b", "c", NULL});
    round_spec_t spec = spec_for("relevance", 9);
    spec.classes = classes;
    OWNED(ranking) *in_turns = pick_from(pool, first_labels(corpus, 40, TASK_CLASSIFY), spec);
    spec.target = "c";
    OWNED(ranking) *targeted = pick_from(pool, first_labels(corpus, 40, TASK_CLASSIFY), spec);
    size_t counts[3] = {0};
    for (size_t i = 0; i < 9; i++) {
        ck_assert_uint_eq(corpus->targets->classes[targeted->picks[i].row], 2);
        counts[corpus->targets->classes[in_turns->picks[i].row]]++;
    }
    ck_assert(counts[0] == 3 && counts[1] == 3);
}

/* Two classes lie at -1 and 1 along one axis, and the pool's last item lies between them. */
PROPERTY_TEST(uncertainty_strategies_pick_the_item_between_the_classes, 6)
{
    const char *names[] = {"margin", "least-confidence", "entropy", "bald", "committee", "badge"};
    OWNED(corpus) *corpus = corpus_new(41, 2, 0);
    rng_t rng = rng_seeded(0, "line");
    float values[2 * 41] = {[80] = 0, [81] = 3};
    for (size_t i = 0; i < 40; i++) {
        values[2 * i] = (corpus->targets->classes[i] = i % 2) ? 1 : -1;
        values[2 * i + 1] = i < 20 ? (float)rng_normal(&rng) : 0;
    }
    OWNED(vectors) *vectors = vectors_new(values, 41, 2);
    OWNED(pool) *pool = pool_from_texts(corpus->texts, vectors, SPARSE_NONE);
    OWNED(ranking) *ranking =
        pick_from(pool, first_labels(corpus, 20, TASK_CLASSIFY), spec_for(names[seed], 1));
    ck_assert_msg(ranking->picks[0].row == 40, "%s", names[seed]);
}

TEST(cal_paper_says_when_g_degenerates)
{
    OWNED(corpus) *corpus = corpus_new(N_ITEMS, 3, 0);
    OWNED(pool) *pool = pool_from_texts(corpus->texts, NULL, SPARSE_NGRAMS);
    round_spec_t spec = spec_for("cal-paper", 5);
    spec.regions.hard_correctness = 1;
    OWNED(ranking) *ranking = pick_from(pool, first_labels(corpus, 32, TASK_CLASSIFY), spec);
    assert_contains(ranking->fallback, "g degenerates: every labeled item is hard");
}

TEST(a_large_diverse_batch_comes_from_a_bounded_sample_and_says_so)
{
    OWNED(corpus) *corpus = corpus_new(12000, 3, 0);
    OWNED(pool) *pool = pool_from_texts(corpus->texts, NULL, SPARSE_NGRAMS);
    OWNED(ranking) *diverse =
        pick_from(pool, first_labels(corpus, 40, TASK_CLASSIFY), spec_for("coreset", 1000));
    assert_contains(diverse->note, "a random sample of 10000");
    OWNED(ranking) *usual =
        pick_from(pool, first_labels(corpus, 40, TASK_CLASSIFY), spec_for("cal", 300));
    ck_assert_ptr_null(usual->note);
}
