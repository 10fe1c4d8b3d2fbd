#include "cartography/base/rng.h"
#include "cartography/learn/scorer.h"
#include "cartography/learn/sgd.h"
#include "tests/support/corpus.h"
#include "tests/support/test.h"

#include <math.h>

static pool_t *pool_of(const char *const *texts, sparse_kind_t sparse)
{
    OWNED(strings) *list = strings_of(texts);
    return pool_from_texts(list, NULL, sparse);
}

/* "ab ab cd" has the words ab (twice) and cd; the pairs ^ab, ab-ab and ab-cd; and one gram for
 * each word. Only ab, ^ab and " ab " occur in both texts, and all have the same idf. */
TEST(a_row_is_weighted_as_worked_by_hand)
{
    OWNED(pool) *pool = pool_of((const char *[]){"ab ab cd", "AB", NULL}, SPARSE_NGRAMS);
    OWNED(rows) *rows = pool_rows(pool, NULL, 1);
    row_t row = rows_get(rows, 0);
    double twice = 1 + log(2), word_block = sqrt(2 * (twice * twice + 1));
    ck_assert_uint_eq(row.n_entries, 3);
    ck_assert_double_eq_tol(row.values[0], twice / word_block, 1e-6);
    ck_assert_double_eq_tol(row.values[1], sqrt(0.5), 1e-6);
    ck_assert_double_eq_tol(row.values[2], 1 / word_block, 1e-6);
}

/* Models and caches hold columns. If this fails, raise FEATURES_VERSION and keep the old one. */
TEST(columns_are_frozen)
{
    OWNED(pool) *pool = pool_of((const char *[]){"Map día!", "map día!", NULL}, SPARSE_NGRAMS);
    OWNED(rows) *rows = pool_rows(pool, NULL, 1);
    uint64_t digest = 0;
    for (size_t e = 0; e < rows->starts[1]; e++)
        digest = rng_mix(digest, rows->columns[e]);
    ck_assert_uint_eq(rows->starts[1], 10);
    ck_assert_uint_eq(digest, 6031134889848638827u);
}

TEST(words_that_occur_nowhere_else_leave_a_row_blank)
{
    OWNED(pool) *pool =
        pool_of((const char *[]){"good paper.", "bad paper.", "xylo qwerty.", NULL}, SPARSE_NGRAMS);
    ck_assert(!features_blank(pool->shards[0], pool->space, 0));
    ck_assert(features_blank(pool->shards[0], pool->space, 2));
}

TEST(libsvm_texts_are_their_own_features)
{
    OWNED(pool) *pool = pool_of((const char *[]){"3:0.5 7:-2e1", "", NULL}, SPARSE_PAIRS);
    OWNED(rows) *rows = pool_rows(pool, NULL, 2);
    ck_assert(rows->columns[0] == 3 && rows->columns[1] == 7);
    ck_assert(rows->values[0] == 0.5f && rows->values[1] == -20);
    ck_assert(features_blank(pool->shards[0], pool->space, 1));
}

static vectors_t *random_vectors(size_t n, uint32_t dim, uint64_t seed)
{
    rng_t rng = rng_seeded(seed, "vectors");
    g_autofree float *values = g_new(float, n *dim);
    for (size_t i = 0; i < n * dim; i++)
        values[i] = (float)rng_normal(&rng) + 3;
    return vectors_new(values, n, dim);
}

PROPERTY_TEST(the_scorer_agrees_with_expanded_rows, 6)
{
    uint32_t width = (uint32_t[]){2, 6, 77}[seed % 3];
    OWNED(corpus) *corpus = corpus_new(300, width, (uint64_t)seed);
    OWNED(vectors) *vectors = seed < 3 ? NULL : random_vectors(300, 37, (uint64_t)seed);
    OWNED(pool) *pool =
        pool_from_texts(corpus->texts, vectors, seed == 5 ? SPARSE_NONE : SPARSE_NGRAMS);
    OWNED(examples) *all = examples_from_pool(pool, NULL, 300, g_steal_pointer(&corpus->targets));
    OWNED(examples) *few = examples_select(all, (uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, 10);
    OWNED(outcome) *outcome = sgd_teach(&(lesson_t){few, .epochs = 5, .keep_model = true});

    g_autofree float *slow = g_new0(float, 300 * width), *fast = g_new0(float, 300 * width);
    linear_apply(outcome->linear, all->rows, slow);
    OWNED(scorer) *scorer = scorer_new(outcome->linear, pool->space);
    for (size_t s = 0; s < pool->n_shards; s++)
        scorer_apply(scorer, pool->shards[s], fast + pool->first_rows[s] * width);
    for (size_t i = 0; i < 300 * width; i++)
        ck_assert_float_eq_tol(fast[i], slow[i], 1e-4f);
}

TEST(cached_features_give_the_same_rows_and_damage_is_noticed)
{
    OWNED(corpus) *corpus = corpus_new(20, 2, 0);
    OWNED(pool) *pool = pool_from_texts(corpus->texts, NULL, SPARSE_NGRAMS);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    features_pack(pool->shards[0], bytes);
    unpack_t in = unpack_start(bytes->data, bytes->len);
    OWNED(features) *copy = features_unpack(&in);
    features_prepare(copy, pool->space);
    OWNED(rows) *before = pool_rows(pool, NULL, 20), *after = space_rows(pool->space);
    features_expand(copy, pool->space, NULL, 20, after);
    ck_assert_mem_eq(before->values, after->values, before->starts[20] * sizeof(float));

    for (size_t size = 0; size < bytes->len; size += 97) {
        in = unpack_start(bytes->data, size);
        ck_assert_ptr_null(features_unpack(&in));
    }
    bytes->data[0]++;
    in = unpack_start(bytes->data, bytes->len);
    ck_assert_ptr_null(features_unpack(&in));
}

TEST(vectors_keep_four_digits_at_any_scale)
{
    const float values[] = {1e-9f, -3e-9f, 0, 0, 2e9f, 5e8f};
    OWNED(vectors) *vectors = vectors_new(values, 3, 2);
    for (size_t i = 0; i < 3; i++) {
        float row[2];
        vectors_get(vectors, i, row);
        for (size_t j = 0; j < 2; j++)
            ck_assert_float_le(fabsf(row[j] - values[2 * i + j]), 1e-4f * fabsf(values[2 * i + j]));
    }
}
