#include "cartography/base/rng.h"
#include "cartography/learn/sgd.h"
#include "cartography/model/evaluation.h"
#include "cartography/model/folds.h"
#include "tests/support/test.h"

#include <math.h>

enum {
    DIM = 4
};

/* Points whose targets follow from their first two coordinates, or from nothing. */
static examples_t *points(task_t task, size_t n, int seed, bool learnable)
{
    rng_t rng = rng_seeded((uint64_t)seed, "points");
    examples_t *self = g_new0(examples_t, 1);
    self->rows = rows_new(DIM, 0);
    self->fingerprints = g_new(uint64_t, n);
    self->targets = targets_new(task, n, task == TASK_REGRESS ? 1 : 3);
    for (size_t i = 0; i < n; i++) {
        float x[2 * DIM];
        for (size_t j = 0; j < G_N_ELEMENTS(x); j++)
            x[j] = (float)rng_normal(&rng) / 2;
        rows_add(self->rows, (row_t){.dense = learnable ? x : x + DIM});
        self->fingerprints[i] = rng_next(&rng);
        if (task == TASK_CLASSIFY)
            self->targets->classes[i] = x[0] > 0 ? 0 : x[1] > 0 ? 1 : 2;
        else if (task == TASK_REGRESS)
            self->targets->values[i] = 500 + 100 * (x[0] - x[1]);
        for (size_t c = 0; task == TASK_MULTILABEL && c < 3; c++)
            self->targets->values[3 * i + c] = x[c] > 0;
    }
    return self;
}

static evaluation_t *cross_validate(method_t method, const examples_t *examples)
{
    err_t err = {0};
    evaluation_t *result = evaluation_run(&(training_t){method, &sgd_learner},
                                          &(test_plan_t){examples, .folds = 3, .seeds = 2}, &err);
    ck_assert_msg(result, "%s", err.message);
    return result;
}

PROPERTY_TEST(every_method_learns_every_task, 8)
{
    task_t task = (task_t[]){TASK_CLASSIFY, TASK_REGRESS, TASK_MULTILABEL}[seed / 3];
    method_t method = (method_t[]){METHOD_LINEAR, METHOD_LEARNER, METHOD_RBF}[seed % 3];
    OWNED(examples) *examples = points(task, 150, seed, true);
    OWNED(evaluation) *result = cross_validate(method, examples);
    metric_t metric = task == TASK_REGRESS ? METRIC_RMSE : METRIC_ACCURACY;
    summary_t summary = evaluation_summarize(result, metric);
    ck_assert(summary.low < summary.mean && summary.mean < summary.high);
    if (task == TASK_REGRESS)
        ck_assert_double_lt(summary.high, summary.baseline / 2);
    else
        ck_assert_double_gt(summary.low, summary.baseline + 0.25);
}

TEST(noise_does_not_beat_the_baseline)
{
    OWNED(examples) *examples = points(TASK_REGRESS, 150, 0, false);
    OWNED(evaluation) *result = cross_validate(METHOD_RBF, examples);
    ck_assert_double_gt(evaluation_gain(result, METRIC_RMSE).high, 0);
}

PROPERTY_TEST(folds_spread_each_class_evenly, 10)
{
    OWNED(examples) *examples = points(TASK_CLASSIFY, 40 + 7 * (size_t)seed, seed, true);
    g_autofree uint32_t *folds = folds_assign(examples, NULL, 5, (uint64_t)seed, &(err_t){0});
    int counts[4][5] = {0};
    for (size_t i = 0; i < examples->rows->n; i++) {
        counts[examples->targets->classes[i]][folds[i]]++;
        counts[3][folds[i]]++;
    }
    for (int c = 0; c < 4; c++)
        for (int fold = 1; fold < 5; fold++)
            ck_assert_int_le(abs(counts[c][fold] - counts[c][0]), c == 3 ? 2 : 1);
}

PROPERTY_TEST(groups_and_copies_stay_in_one_fold, 10)
{
    OWNED(examples) *examples = points(TASK_REGRESS, 60, seed, true);
    uint32_t groups[60];
    for (uint32_t i = 0; i < 60; i++)
        examples->fingerprints[i] = groups[i] = 10 * (i * i % 7);
    g_autofree uint32_t *folds =
        folds_assign(examples, seed % 2 ? groups : NULL, 4, (uint64_t)seed, &(err_t){0});
    for (size_t i = 0; i < 60; i++)
        for (size_t j = 0; j < i; j++)
            ck_assert_int_eq(folds[i] == folds[j], groups[i] == groups[j]);
    err_t err;
    ck_assert_ptr_null(folds_assign(examples, groups, 5, 0, &err));
    assert_contains(err.message, "there are 4");
}

TEST(metrics_of_several_labels_by_hand)
{
    OWNED(targets) *truth = targets_new(TASK_MULTILABEL, 3, 2);
    memcpy(truth->values, (float[]){1, 0, 1, 1, 0, 1}, 6 * sizeof(float));
    const float outputs[] = {2, -1, 1, -1, 1, -3};
    ck_assert_double_eq_tol(metric_value(METRIC_ACCURACY, truth, outputs), 1.0 / 3, 1e-9);
    ck_assert_double_eq_tol(metric_value(METRIC_MACRO_F1, truth, outputs), 0.4, 1e-9);
    ck_assert_double_eq_tol(metric_value(METRIC_MICRO_F1, truth, outputs), 4.0 / 7, 1e-9);
}

PROPERTY_TEST(a_predictor_is_the_same_once_stored, 6)
{
    task_t task = seed < 3 ? TASK_CLASSIFY : TASK_REGRESS;
    OWNED(examples) *examples = points(task, 50, seed, true);
    uint32_t width = examples->targets->width;
    err_t err;
    OWNED(predictor) *trained =
        predictor_train(&(training_t){(method_t)(seed % 3), &sgd_learner}, examples, NULL, &err);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    predictor_pack(trained, bytes);
    unpack_t in = unpack_start(bytes->data, bytes->len), other = in;
    OWNED(predictor) *stored = predictor_unpack(&in, task, width, DIM, 0);
    ck_assert_int_eq(unpack_finish(&in, "predictor", &err), 0);
    g_autofree float *before = predictor_apply(trained, NULL, examples, &err);
    g_autofree float *after = predictor_apply(stored, NULL, examples, &err);
    ck_assert_mem_eq(before, after, 50 * width * sizeof(float));
    ck_assert_ptr_null(predictor_unpack(&other, task, width, DIM + 1, 0));
}
