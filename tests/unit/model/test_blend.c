#include "cartography/base/rng.h"
#include "cartography/model/predictor.h"
#include "cartography/names/phrase.h"
#include "tests/support/test.h"

#include <math.h>

enum {
    DIM = 24,
    WIDTH = 4
};

/* Class c lies along axis c. One item in `1 / noise` has a random label. */
static examples_t *clouds(task_t task, size_t n, uint64_t seed, double noise)
{
    rng_t rng = rng_seeded(seed, "clouds");
    examples_t *self = g_new0(examples_t, 1);
    self->rows = rows_new(DIM, 0);
    self->fingerprints = g_new(uint64_t, n + 1);
    self->targets = targets_new(task, n, WIDTH);
    for (size_t i = 0; i < n; i++) {
        float x[DIM];
        for (size_t j = 0; j < DIM; j++)
            x[j] = (float)rng_normal(&rng) * 0.35f;
        for (int k = 0; k < (task == TASK_MULTILABEL ? 2 : 1); k++) {
            size_t c = rng_below(&rng, WIDTH);
            x[c] += 1;
            c = rng_uniform(&rng) < noise ? rng_below(&rng, WIDTH) : c;
            if (task == TASK_CLASSIFY)
                self->targets->classes[i] = (uint32_t)c;
            else
                self->targets->values[i * WIDTH + c] = 1;
        }
        rows_add(self->rows, (row_t){.dense = x});
        self->fingerprints[i] = rng_next(&rng);
    }
    return self;
}

/* Each class gets the name of the one `shift` further on. */
static vectors_t *names_shifted(size_t shift)
{
    float values[WIDTH][DIM] = {0};
    for (size_t c = 0; c < WIDTH; c++) {
        values[c][(c + shift) % WIDTH] = 1;
        values[c][WIDTH + c] = 1;
    }
    return vectors_new(values[0], WIDTH, DIM);
}

typedef struct {
    double accuracy, confidence;
} result_t;

static result_t try_out(const training_t *training, const examples_t *labeled, double noise)
{
    err_t err = {0};
    task_t task = labeled->targets->task;
    OWNED(predictor) *predictor = predictor_train(training, labeled, NULL, &err);
    ck_assert_msg(predictor, "%s", err.message);
    OWNED(examples) *test = clouds(task, 2000, 999, noise);
    g_autofree float *outputs = predictor_apply(predictor, NULL, test, &err);
    OWNED(targets) *decided = targets_new(task, 1, WIDTH);
    result_t result = {0};
    for (size_t i = 0; i < 2000; i++) {
        float *own = outputs + i * WIDTH;
        task_type(task)->activate(own, WIDTH, own);
        result.confidence += calibration_decide(predictor_calibration(predictor), own, decided, 0);
        result.accuracy += targets_equal(decided, 0, test->targets, i);
    }
    return (result_t){result.accuracy / 2000, result.confidence / 2000};
}

TEST(a_name_is_read_as_words)
{
    ck_assert_str_eq(test_keep(class_phrase("card__notWorking", "")), "card not Working");
    ck_assert_str_eq(test_keep(class_phrase("ABBR", "a short form")), "ABBR: a short form");
}

PROPERTY_TEST(the_pool_improves_on_names_alone, 3)
{
    OWNED(examples) *none = clouds(TASK_CLASSIFY, 0, 0, 0);
    OWNED(examples) *pool = clouds(TASK_CLASSIFY, 800, (uint64_t)seed, 0);
    OWNED(vectors) *names = names_shifted(0);
    double alone = try_out(&(training_t){.names = names}, none, 0).accuracy;
    ck_assert_double_gt(alone, 0.7);
    ck_assert_double_gt(try_out(&(training_t){.names = names, .pool = pool}, none, 0).accuracy,
                        alone + 0.08);
}

PROPERTY_TEST(labels_overrule_misleading_names, 3)
{
    OWNED(examples) *labeled = clouds(TASK_CLASSIFY, 60, 100 + (uint64_t)seed, 0);
    OWNED(examples) *pool = clouds(TASK_CLASSIFY, 800, (uint64_t)seed, 0);
    OWNED(vectors) *names = names_shifted(1);
    ck_assert_double_gt(try_out(&(training_t){.names = names, .pool = pool}, labeled, 0).accuracy,
                        try_out(&(training_t){.pool = pool}, labeled, 0).accuracy - 0.015);
}

PROPERTY_TEST(confidence_is_the_share_that_is_right, 12)
{
    task_t task = seed % 2 ? TASK_MULTILABEL : TASK_CLASSIFY;
    double noise = (double[]){0, 0.2, 1}[seed / 2 % 3];
    OWNED(examples) *labeled = clouds(task, 2500, (uint64_t)seed, noise);
    result_t result = try_out(&(training_t){.cost = seed < 6 ? 0 : 0.05}, labeled, noise);
    ck_assert_double_eq_tol(result.confidence, result.accuracy, 0.05);
}

TEST(a_class_without_example_or_name_never_wins)
{
    OWNED(examples) *labeled = clouds(TASK_CLASSIFY, 12, 1, 1);
    for (size_t i = 0; i < 12; i++)
        labeled->targets->classes[i] = (uint32_t)(1 + i % 3);
    OWNED(examples) *pool = clouds(TASK_CLASSIFY, 500, 2, 0);
    err_t err = {0};
    OWNED(predictor) *predictor = predictor_train(&(training_t){.pool = pool}, labeled, NULL, &err);
    g_autofree float *outputs = predictor_apply(predictor, NULL, pool, &err);
    for (size_t i = 0; i < 500; i++)
        ck_assert_uint_ne(outputs_best(outputs + i * WIDTH, WIDTH), 0);
}
