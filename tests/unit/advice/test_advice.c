#include "cartography/base/rng.h"
#include "cartography/model/labeler.h"
#include "cartography/stats/association.h"
#include "tests/support/corpus.h"
#include "tests/support/test.h"

#include <math.h>

enum {
    ROWS = 300,
    LABELED = 60,
    CLASSES = 4
};

typedef struct {
    corpus_t *corpus;
    pool_t *pool;
    examples_t *all;
    hints_t *hints; /* on all */
    size_t n_right; /* of the first source's */
    labeler_t *labeler;
} case_t;

/* The first source takes half of class 0 for class 1, and the second guesses at random. */
static void make_hints(case_t *self, uint64_t seed)
{
    rng_t rng = rng_seeded(seed, "hints");
    self->hints = hints_new();
    for (size_t i = 0; i < ROWS; i++) {
        uint32_t truth = self->corpus->targets->classes[i];
        hint_t hints[] = {
            {.source = 0, .class = truth ? truth : (uint32_t)rng_below(&rng, 2), .chance = 1},
            {.source = 1, .class = (uint32_t)rng_below(&rng, CLASSES + 1), .chance = 0.7f},
        };
        self->n_right += hints[0].class == truth;
        hints_add(self->hints, hints, G_N_ELEMENTS(hints));
    }
}

static case_t *case_new(uint64_t seed)
{
    case_t *self = g_new0(case_t, 1);
    self->corpus = corpus_new(ROWS, CLASSES, seed);
    self->pool = pool_from_texts(self->corpus->texts, NULL, SPARSE_NGRAMS);
    self->all = examples_from_pool(self->pool, NULL, ROWS, NULL);
    make_hints(self, seed);
    uint32_t rows[LABELED + ROWS];
    for (uint32_t i = 0; i < G_N_ELEMENTS(rows); i++)
        rows[i] = i < LABELED ? i : i - LABELED;
    OWNED(examples) *labeled = examples_from_pool(
        self->pool, rows, LABELED, targets_select(self->corpus->targets, rows, LABELED));
    OWNED(hints) *hints = hints_select(self->hints, rows, 0, G_N_ELEMENTS(rows));
    labeler_input_t input = {.labeled = labeled, .pool = self->all, .hints = hints, .seed = seed};
    self->labeler = labeler_train(&input, &(err_t){0});
    return self;
}

static void case_destroy(case_t **self_p)
{
    g_autofree case_t *self = g_steal_pointer(self_p);
    labeler_destroy(&self->labeler);
    hints_destroy(&self->hints);
    examples_destroy(&self->all);
    pool_destroy(&self->pool);
    corpus_destroy(&self->corpus);
}

PROPERTY_TEST(a_sources_habit_is_mended, 3)
{
    OWNED(case) *made = case_new((uint64_t)seed);
    OWNED(decisions) *decisions = labeler_decide(made->labeler, made->all, made->hints);
    size_t n_right = 0;
    for (size_t i = 0; i < ROWS; i++)
        n_right += targets_equal(decisions->labels, i, made->corpus->targets, i);
    ck_assert_uint_gt(n_right, made->n_right);
}

TEST(packed_advice_decides_alike_and_is_refused_when_cut_short)
{
    OWNED(case) *made = case_new(0);
    ck_assert_ptr_nonnull(made->labeler->advice);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    labeler_pack(made->labeler, packed);
    unpack_t in = unpack_start(packed->data, packed->len);
    OWNED(labeler) *copy = labeler_unpack(&in, TASK_CLASSIFY, CLASSES, made->pool->space);
    OWNED(decisions) *before = labeler_decide(made->labeler, made->all, made->hints);
    OWNED(decisions) *after = labeler_decide(copy, made->all, made->hints);
    ck_assert_mem_eq(before->confidence, after->confidence, ROWS * sizeof(float));
    for (size_t size = 0; size < packed->len; size += packed->len / 37) {
        in = unpack_start(packed->data, size);
        ck_assert_ptr_null(labeler_unpack(&in, TASK_CLASSIFY, CLASSES, made->pool->space));
    }
}

TEST(hints_without_a_chance_are_refused)
{
    OWNED(hints) *hints = hints_new();
    hints_add(hints, &(hint_t){.chance = NAN}, 1);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    hints_pack(hints, packed);
    unpack_t in = unpack_start(packed->data, packed->len);
    ck_assert_ptr_null(hints_unpack(&in));
}

PROPERTY_TEST(association_needs_no_common_names, 5)
{
    rng_t rng = rng_seeded((uint64_t)seed, "kinds");
    uint32_t first[ROWS], related[ROWS], unrelated[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        first[i] = (uint32_t)rng_below(&rng, CLASSES);
        unrelated[i] = (uint32_t)rng_below(&rng, CLASSES);
        related[i] = UINT32_MAX - (i % 2 ? first[i] : unrelated[i]);
    }
    ck_assert(kinds_are_associated(first, related, ROWS));
    ck_assert(!kinds_are_associated(first, unrelated, ROWS));
}
