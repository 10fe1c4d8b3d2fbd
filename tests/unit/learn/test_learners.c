#include "cartography/base/rng.h"
#include "cartography/learn/outputs.h"
#include "cartography/learn/sgd.h"
#include "cartography/learn/solvers.h"
#include "tests/support/corpus.h"
#include "tests/support/test.h"

static const solver_options_t options = {LOSS_LOGISTIC, 10, 1e-3, 1, 0.01};

static examples_t *examples_of(const float *values, size_t n, uint32_t dim, targets_t *targets)
{
    examples_t *examples = g_new(examples_t, 1);
    *examples = (examples_t){rows_from_dense(values, n, dim), g_new0(uint64_t, n), targets};
    return examples;
}

static double accuracy(const float *outputs, const targets_t *targets)
{
    double right = 0;
    for (size_t i = 0; i < targets->n; i++)
        right += outputs_best(outputs + i * targets->width, targets->width) == targets->classes[i];
    return right / (double)targets->n;
}

/* One sparse row of unit length: the first update is 0.5 * 0.5 on the weight and 0.01 * 0.5 on
 * the bias, and each epoch records the outputs from before its own update. */
TEST(sgd_takes_the_step_worked_by_hand)
{
    OWNED(rows) *rows = rows_new(0, 4);
    rows_add(rows, (row_t){NULL, (uint32_t[]){2}, (float[]){1}, 1});
    OWNED(targets) *targets = targets_new(TASK_CLASSIFY, 1, 2);
    OWNED(outcome) *outcome =
        sgd_teach(&(lesson_t){&(examples_t){rows, NULL, targets}, .epochs = 2});
    const float expected[] = {0, 0, 0.255f, -0.255f};
    for (size_t i = 0; i < 4; i++)
        ck_assert_float_eq_tol(outcome->train_outputs[i], expected[i], 1e-6f);
}

PROPERTY_TEST(every_learner_generalizes_on_texts, 2)
{
    uint32_t width = seed ? 5 : 2;
    OWNED(corpus) *seen = corpus_new(400, width, 1), *unseen = corpus_new(200, width, 2);
    OWNED(pool) *pool = pool_from_texts(seen->texts, NULL, SPARSE_NGRAMS);
    OWNED(examples) *train = examples_from_pool(pool, NULL, 400, g_steal_pointer(&seen->targets));
    OWNED(examples) *test = examples_from_texts(pool->space, unseen->texts, NULL, NULL);
    double floor = seed ? 0.55 : 0.75;
    float outputs[200 * 5];

    OWNED(outcome) *outcome = sgd_teach(&(lesson_t){train, test, .epochs = 10});
    ck_assert_double_gt(accuracy(outcome->probe_outputs + 9 * 200 * width, unseen->targets), floor);
    OWNED(linear) *linear = solver_train(train->rows, train->targets, &options);
    linear_apply(linear, test->rows, outputs);
    ck_assert_double_gt(accuracy(outputs, unseen->targets), floor);
    OWNED(rbf) *rbf = rbf_train(train->rows, train->targets, &options, 0);
    rbf_apply(rbf, test->rows, outputs);
    ck_assert_double_gt(accuracy(outputs, unseen->targets), floor);
}

TEST(sgd_learns_vectors_that_lie_far_from_the_origin)
{
    rng_t rng = rng_seeded(0, "far");
    float values[200], outputs[200];
    targets_t *targets = targets_new(TASK_CLASSIFY, 100, 2);
    for (size_t i = 0; i < 100; i++) {
        targets->classes[i] = i % 2;
        values[2 * i] = 5000 + 300 * (float)(i % 2) + 20 * (float)rng_normal(&rng);
        values[2 * i + 1] = -900 + 20 * (float)rng_normal(&rng);
    }
    OWNED(examples) *examples = examples_of(values, 100, 2, targets);
    OWNED(outcome) *outcome = sgd_teach(&(lesson_t){examples, .epochs = 5, .keep_model = true});
    linear_apply(outcome->linear, examples->rows, outputs);
    ck_assert_double_eq(accuracy(outputs, targets), 1);
}

TEST(scores_are_recovered_from_a_line)
{
    float values[21], outputs[21];
    targets_t *targets = targets_new(TASK_REGRESS, 21, 1);
    for (size_t i = 0; i < 21; i++) {
        values[i] = (float)i / 10 - 1;
        targets->values[i] = 100 + 2 * values[i];
    }
    OWNED(examples) *examples = examples_of(values, 21, 1, targets);
    OWNED(linear) *linear = solver_train(examples->rows, targets, &options);
    linear_apply(linear, examples->rows, outputs);
    ck_assert_float_eq_tol(outputs[15], 101, 0.1f);
    OWNED(rbf) *rbf = rbf_train(examples->rows, targets, &options, 0);
    rbf_apply(rbf, examples->rows, outputs);
    ck_assert_float_eq_tol(outputs[15], 101, 0.1f);
    OWNED(outcome) *outcome = sgd_teach(&(lesson_t){examples, examples, .epochs = 20});
    ck_assert_float_eq_tol(outcome->probe_outputs[19 * 21 + 15], 101, 0.3f);
}

TEST(a_class_without_examples_never_wins)
{
    targets_t *targets = targets_new(TASK_CLASSIFY, 2, 3);
    memcpy(targets->classes, (uint32_t[]){2, 1}, 2 * sizeof(uint32_t));
    OWNED(examples) *examples = examples_of((float[]){-1, 1}, 2, 1, targets);
    OWNED(linear) *linear = solver_train(examples->rows, targets, &options);
    float outputs[6];
    linear_apply(linear, examples->rows, outputs);
    ck_assert_double_eq(accuracy(outputs, targets), 1);
    ck_assert_float_lt(outputs[0], outputs[1]);
}
