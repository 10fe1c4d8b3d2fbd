#include "cartography/base/rng.h"
#include "cartography/round/round.h"
#include "tests/support/corpus.h"
#include "tests/support/inputs.h"
#include "tests/support/test.h"

#include <math.h>

enum {
    ON_TOPIC = 700,
    ALL = 1000,
    CLASSES = 3,
    BATCH = 40,
};

/* A corpus, then texts of other words. */
typedef struct {
    corpus_t *corpus;
    pool_t *pool;
    examples_t *labeled, *skipped;
    bool eligible[ALL];
} mess_t;

static void mess_destroy(mess_t **self_p)
{
    g_autofree mess_t *self = g_steal_pointer(self_p);
    corpus_destroy(&self->corpus);
    pool_destroy(&self->pool);
    examples_destroy(&self->labeled);
    examples_destroy(&self->skipped);
}

static mess_t *mess_new(uint64_t seed)
{
    mess_t *self = g_new0(mess_t, 1);
    self->corpus = corpus_new(ON_TOPIC, CLASSES, seed);
    rng_t rng = rng_seeded(seed, "off topic");
    for (size_t i = ON_TOPIC; i < ALL; i++) {
        g_autoptr(GString) text = g_string_new("Unsubscribe");
        for (int word = 0; word < 8; word++)
            g_string_append_printf(text, " %zuzz", rng_below(&rng, 60));
        strings_add(self->corpus->texts, text->str);
    }
    self->pool = pool_from_texts(self->corpus->texts, NULL, SPARSE_NGRAMS);
    return self;
}

/* Answers every `step`-th text. One that is off topic gets a guess, or is skipped. */
static void answer(mess_t *self, uint32_t step, uint32_t end, bool skips, uint32_t careless_skip)
{
    uint32_t labeled[ALL], skipped[ALL], n_labeled = 0, n_skipped = 0;
    memset(self->eligible, true, ALL);
    for (uint32_t row = 0; row < end; row += step) {
        self->eligible[row] = false;
        if ((skips && row >= ON_TOPIC) || row == careless_skip)
            skipped[n_skipped++] = row;
        else
            labeled[n_labeled++] = row;
    }
    targets_t *targets = targets_new(TASK_CLASSIFY, n_labeled, CLASSES);
    for (uint32_t i = 0; i < n_labeled; i++)
        targets->classes[i] = labeled[i] < ON_TOPIC ? self->corpus->targets->classes[labeled[i]]
                                                    : (uint32_t)(rng_mix(1, i) % CLASSES);
    self->labeled = examples_from_pool(self->pool, labeled, n_labeled, targets);
    self->skipped = examples_from_pool(self->pool, skipped, n_skipped, NULL);
}

static ranking_t *pick(const mess_t *self, const char *g)
{
    round_spec_t spec = spec_for("cal", BATCH);
    spec.g = g;
    spec.skipped = self->skipped;
    err_t err = {0};
    local_pool_t pool = {self->pool, self->eligible};
    ranking_t *ranking = round_run(&spec, self->labeled, &pool, NULL, NULL, &err);
    ck_assert_msg(ranking && ranking->batch == BATCH, "%s", err.message);
    return ranking;
}

static size_t count_off_topic(const ranking_t *ranking, size_t first)
{
    size_t count = 0;
    for (size_t i = 0; i < first; i++)
        count += ranking->picks[i].row >= ON_TOPIC;
    return count;
}

PROPERTY_TEST(skips_or_guesses_keep_off_topic_texts_out_and_the_round_says_so, 4)
{
    bool skips = seed % 2;
    OWNED(mess) *mess = mess_new((uint64_t)seed);
    answer(mess, skips ? 14 : 4, ALL, skips, ALL);
    OWNED(ranking) *blind = pick(mess, "none"), *ranking = pick(mess, seed < 2 ? "linear" : "rbf");
    ck_assert_uint_ge(count_off_topic(blind, BATCH), 8);
    ck_assert_uint_le(count_off_topic(ranking, BATCH), 4);
    ck_assert_uint_le(count_off_topic(ranking, 300), 15);
    ck_assert_uint_eq(blind->barren.n, 0);

    ck_assert_uint_eq(ranking->barren.n, 1);
    ck_assert_float_eq_tol(ranking->barren.regions[0].share, 0.3f, 0.03f);
    const barren_t *region = ranking->barren.regions;
    ck_assert_str_eq(barren_cause_name(region->cause), skips ? "skipped" : "chance");
    for (size_t m = 0; m < BARREN_ROWS; m++)
        ck_assert(region->members[m] >= ON_TOPIC && region->others[m] < ON_TOPIC);
    OWNED(strings) *members = strings_select(mess->corpus->texts, region->members, BARREN_ROWS);
    OWNED(strings) *others = strings_select(mess->corpus->texts, region->others, BARREN_ROWS);
    OWNED(strings) *words = barren_words(members, others, 5);
    ck_assert_uint_eq(words->n, 1);
    ck_assert_str_eq(strings_get(words, 0), "unsubscribe");
}

PROPERTY_TEST(one_careless_skip_hides_no_class_and_is_not_reported, 3)
{
    OWNED(mess) *mess = mess_new((uint64_t)seed);
    answer(mess, 20, ON_TOPIC, false, 20);
    memset(mess->eligible + ON_TOPIC, false, ALL - ON_TOPIC);
    OWNED(ranking) *ranking = pick(mess, "linear");
    const uint32_t *classes = mess->corpus->targets->classes;
    size_t of_its_class = 0;
    for (size_t i = 0; i < BATCH; i++)
        of_its_class += classes[ranking->picks[i].row] == classes[20];
    ck_assert_uint_ge(of_its_class, 5);
    ck_assert_uint_eq(ranking->barren.n, 0);
}

TEST(a_pool_of_nothing_but_the_like_of_skips_still_gives_a_batch)
{
    OWNED(mess) *mess = mess_new(0);
    answer(mess, 10, ALL, true, ALL);
    memset(mess->eligible, false, ON_TOPIC);
    OWNED(ranking) *ranking = pick(mess, "linear");
    ck_assert_float_gt(ranking->barren.regions[0].share, 0.9f);
}

TEST(the_order_of_the_skips_changes_nothing_and_findings_travel)
{
    OWNED(mess) *mess = mess_new(0);
    answer(mess, 10, ALL, true, ALL);
    OWNED(ranking) *expected = pick(mess, "linear");
    OWNED(examples) *in_order = g_steal_pointer(&mess->skipped);
    g_autofree uint32_t *order = rng_permutation(&(rng_t){1}, in_order->rows->n);
    mess->skipped = examples_select(in_order, order, in_order->rows->n);
    OWNED(ranking) *ranking = pick(mess, "linear");
    ck_assert_mem_eq(ranking->picks, expected->picks, expected->n * sizeof(pick_t));

    g_autoptr(GByteArray) wire = g_byte_array_new();
    ranking_pack(ranking, wire);
    unpack_t in = unpack_start(wire->data, wire->len);
    OWNED(ranking) *arrived = ranking_unpack(&in);
    ck_assert_mem_eq(&arrived->barren, &expected->barren, sizeof(barren_list_t));
}

TEST(guesses_are_found_among_labeled_items_alone_and_none_among_clean_ones)
{
    OWNED(mess) *guessed = mess_new(0), *clean = mess_new(0);
    answer(guessed, 2, ALL, false, ALL);
    answer(clean, 2, ON_TOPIC, false, ALL);
    barren_list_t found = barren_among(guessed->labeled, NULL, 0);
    ck_assert_uint_eq(found.n, 1);
    ck_assert_uint_eq(found.regions[0].size, (ALL - ON_TOPIC) / 2);
    ck_assert_uint_ge(found.regions[0].members[0], ON_TOPIC / 2);
    ck_assert_float_eq_tol(found.regions[0].correctness, 1.0f / CLASSES, 0.1f);
    ck_assert_uint_eq(barren_among(clean->labeled, NULL, 0).n, 0);
}

TEST(evidence_for_one_district_counts_for_its_sibling)
{
    districts_t tree = {.n = 2, .n_nodes = 3, .children[2] = {0, 1}, .shares = {0.5, 0.5, 1}};
    double posterior[2];
    double evidence =
        districts_infer(&tree, (suspicion_t){0.5, 1}, (double[]){log(3), 0}, posterior);
    /* Both, neither and split have the priors 1/4, 1/4 and 1/2, and the ratios 3, 1 and 2. */
    ck_assert_double_eq_tol(evidence, log(2), 1e-9);
    ck_assert_double_eq_tol(posterior[0], (0.75 + 1 * 0.75) / 2, 1e-9);
    ck_assert_double_eq_tol(posterior[1], (0.75 + 1 * 0.5) / 2, 1e-9);
}
