/* Rounds and predictions that embed only a part of a pool. */
#include "cartography/base/rng.h"
#include "cartography/learn/task.h"
#include "cartography/round/spec.h"
#include "cartography/scout/partial.h"
#include "cartography/student/cascade.h"
#include "tests/support/corpus.h"
#include "tests/support/test.h"

#include <math.h>

enum {
    DIM = 16,
    N_RARE = 30,
};

/* An encoder of sorts: the sum of a random vector for each word. */
static vectors_t *embed_words(const strings_t *texts)
{
    g_autofree float *values = g_new0(float, texts->n *DIM + 1);
    for (size_t i = 0; i < texts->n; i++) {
        g_auto(GStrv) words = g_strsplit(strings_get(texts, i), " ", -1);
        for (char **word = words; *word; word++) {
            rng_t rng = rng_seeded(0, *word);
            for (size_t j = 0; j < DIM; j++)
                values[i * DIM + j] += (float)(rng_uniform(&rng) - 0.5) / 4;
        }
    }
    return vectors_new(values, texts->n, DIM);
}

typedef struct {
    const strings_t *texts;
    const pool_t *pool;
    const round_spec_t *spec;
    const bool *eligible;
    bool *is_embedded;
} source_t;

static finds_t *run_scout(void *context, const scout_t *scout, err_t *err G_GNUC_UNUSED)
{
    const source_t *self = context;
    return scout_pool(scout, self->spec, self->pool, self->eligible);
}

static strings_t *read_texts(void *context, const uint32_t *rows, size_t n,
                             bool lasts G_GNUC_UNUSED, err_t *err G_GNUC_UNUSED)
{
    return strings_select(((const source_t *)context)->texts, rows, n);
}

static vectors_t *embed(void *context, const uint32_t *rows, const strings_t *texts,
                        bool lasts G_GNUC_UNUSED, err_t *err G_GNUC_UNUSED)
{
    for (size_t i = 0; i < texts->n; i++)
        ((source_t *)context)->is_embedded[rows[i]] = true;
    return embed_words(texts);
}

TEST(a_rare_class_is_found_outside_the_sample)
{
    enum {
        N = 40000,
        N_LABELED = 150
    };
    OWNED(corpus) *corpus = corpus_new(N, 3, 1);
    for (int i = 0; i < N_RARE; i++) {
        g_autofree char *text =
            g_strdup_printf("a quixotic green wyvern %.14s", strings_get(corpus->texts, (size_t)i));
        strings_add(corpus->texts, text);
    }
    OWNED(pool) *pool = pool_from_texts(corpus->texts, NULL, SPARSE_NGRAMS);
    OWNED(space) *space = space_copy(pool->space);
    space->dense_dim = DIM;

    uint32_t rows[N_LABELED];
    targets_t *targets = targets_new(TASK_CLASSIFY, N_LABELED, 2);
    g_autofree bool *eligible = g_new(bool, pool->n), *is_embedded = g_new0(bool, pool->n);
    memset(eligible, true, pool->n);
    for (uint32_t i = 0; i < N_LABELED; i++) {
        rows[i] = i ? i : N;
        targets->classes[i] = i == 0;
        eligible[rows[i]] = false;
    }
    strings_t *texts = strings_select(corpus->texts, rows, N_LABELED);
    OWNED(vectors) *vectors = embed_words(texts);
    OWNED(examples) *labeled = examples_from_texts(space, texts, vectors, targets);
    labeled->texts = texts;

    err_t err;
    round_spec_t spec = round_spec_defaults();
    source_t source = {corpus->texts, pool, &spec, eligible, is_embedded};
    partial_pool_t partial = {space, pool->space, run_scout, read_texts, embed, &source};
    OWNED(fit) *fit = round_fit(&spec, labeled, NULL, &err);
    OWNED(candidates) *candidates = partial_scan(&spec, fit, labeled, &partial, &err);
    ck_assert_uint_eq(candidates->eligible, pool->n - N_LABELED);
    size_t n_embedded = 0, n_rare = 0;
    for (size_t row = 0; row < pool->n; row++) {
        n_embedded += is_embedded[row];
        n_rare += row > N && is_embedded[row];
    }
    ck_assert_uint_le(n_embedded, PARTIAL_SAMPLE + 200);
    ck_assert_uint_ge(n_rare, N_RARE - 5); /* the sample alone has a quarter of them */
}

PROPERTY_TEST(a_scout_finds_the_same_however_the_pool_is_divided, 5)
{
    OWNED(corpus) *corpus = corpus_new(1500, 3, (uint64_t)seed);
    OWNED(pool) *pool = pool_from_texts(corpus->texts, NULL, SPARSE_NGRAMS);
    OWNED(rows) *rows = pool_rows(pool, NULL, 100);
    OWNED(scout) *made = scout_new(linear_new(rows, 3));
    rng_t rng = rng_seeded((uint64_t)seed, "weights");
    for (size_t k = made->student->stride;
         k < (size_t)made->student->n_slots * made->student->stride; k++)
        made->student->sparse_weights[k] = (float)rng_normal(&rng);
    for (size_t list = 0; list < made->n_lists; list++)
        made->wanted[list] = 1 + (uint32_t)rng_below(&rng, 200);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    scout_pack(made, packed);
    unpack_t in = unpack_start(packed->data, packed->len);
    OWNED(scout) *scout = scout_unpack(&in);
    ck_assert(scout && scout_matches(scout, pool->space));

    OWNED(finds) *whole = scout_pool(made, NULL, pool, NULL);
    OWNED(finds) *joined = NULL;
    for (uint32_t end = 1500, n; end > 0; end -= n) {
        n = 1 + (uint32_t)rng_below(&rng, end);
        OWNED(strings) *texts = strings_new();
        for (size_t i = end - n; i < end; i++)
            strings_add(texts, strings_get(corpus->texts, i));
        OWNED(features) *features = features_new(texts, SPARSE_NGRAMS);
        finds_absorb(&joined,
                     scout_run(scout, NULL, pool->space, &(scan_shard_t){features, end - n}, 1),
                     scout);
    }
    err_t err;
    question_t question = {.n_rows = 1500};
    ck_assert_int_eq(finds_check(joined, scout, &question, &err), 0);
    for (size_t list = 0; list < whole->n_lists; list++) {
        ck_assert_uint_eq(joined->lengths[list], made->wanted[list]);
        ck_assert_mem_eq(joined->lists[list], whole->lists[list],
                         whole->lengths[list] * sizeof(candidate_t));
    }
    question.n_rows = 10;
    ck_assert_int_eq(finds_check(joined, scout, &question, &err), -1);
}

typedef struct {
    const strings_t *texts;
    uint32_t width;
    size_t n_asked;
} oracle_t;

static float *ask_oracle(void *context, const uint32_t *rows, size_t n, err_t *err G_GNUC_UNUSED)
{
    oracle_t *self = context;
    OWNED(strings) *texts = strings_select(self->texts, rows, n);
    OWNED(vectors) *vectors = embed_words(texts);
    float *outputs = g_new(float, n * self->width + 1), vector[DIM];
    for (size_t i = 0; i < n; i++) {
        vectors_get(vectors, i, vector);
        for (size_t c = 0; c < self->width; c++)
            outputs[i * self->width + c] = 5 * vector[c];
    }
    self->n_asked += n;
    return outputs;
}

PROPERTY_TEST(a_cascade_gives_its_teachers_labels_within_its_budget, 3)
{
    enum {
        N = 8000
    };
    task_t task = (task_t)seed;
    const task_type_t *type = task_type(task);
    OWNED(corpus) *corpus = corpus_new(N, 3, 1);
    OWNED(pool) *pool = pool_from_texts(corpus->texts, NULL, SPARSE_NGRAMS);
    oracle_t oracle = {corpus->texts, type->has_classes ? 3 : 1};
    err_t err;
    OWNED(cascade) *cascade =
        cascade_new(pool, &(teacher_t){task, oracle.width, ask_oracle, &oracle}, &err);
    cascade_account_t account = cascade_account(cascade);
    ck_assert_uint_eq(account.n_asked, oracle.n_asked);
    ck_assert_uint_le(oracle.n_asked, cascade_budget(N));
    ck_assert_uint_lt(cascade_budget(N), N / 2);

    OWNED(targets) *labels = targets_new(task, 2, oracle.width);
    size_t n_alike = 0;
    for (size_t s = 0; s < pool->n_shards; s++) {
        g_autofree float *given = cascade_outputs(cascade, s);
        for (size_t i = 0; i < pool->shards[s]->n; i++) {
            g_autofree float *wanted =
                ask_oracle(&oracle, &(uint32_t){(uint32_t)(pool->first_rows[s] + i)}, 1, &err);
            float *outputs[] = {given + i * oracle.width, wanted};
            for (size_t k = 0; k < 2; k++) {
                type->activate(outputs[k], oracle.width, outputs[k]);
                type->decide(outputs[k], labels, k);
            }
            n_alike += type->has_classes ? targets_equal(labels, 0, labels, 1)
                                         : fabsf(*outputs[0] - *wanted) < 1;
        }
    }
    ck_assert_uint_gt(n_alike, N * 9 / 10);
    ck_assert(type->has_classes ? account.fidelity > 0.85 : account.fidelity < 1);
}
