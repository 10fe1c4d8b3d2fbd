/* How a predictor is trained, and then measured on labels that were held out. */
#include "cartography/base/parallel.h"
#include "cartography/blend/blend.h"
#include "cartography/model/folds.h"
#include "cartography/model/predictor.h"
#include "cartography/model/predictor_parts.h"
#include "cartography/model/quality.h"

#include <math.h>

enum {
    TUNING_FOLDS = 3,
    BLEND_FOLDS = 5,
    N_COSTS = 4,
    /* Past these, choosing the cost would take minutes. Rows times outputs, and rows. */
    LINEAR_TUNING_LIMIT = 100000,
    RBF_TUNING_LIMIT = 2500,
    MOST_REHEARSED = 7500, /* rows, where they are held out only to be measured */
};

/* With one class each, all classes weigh the same in sum. With several, a class's examples
 * weigh as much as its counterexamples. */
static float *balancing_weights(const training_t *training, const targets_t *targets)
{
    if (!training->balanced || targets->task == TASK_REGRESS)
        return NULL;
    bool single = targets->task == TASK_CLASSIFY;
    float *weights = g_new0(float, targets->width), n = (float)targets->n;
    for (size_t i = 0; single && i < targets->n; i++)
        weights[targets->classes[i]]++;
    for (size_t i = 0; !single && i < targets->n * targets->width; i++)
        weights[i % targets->width] += targets->values[i];
    for (uint32_t c = 0; c < targets->width; c++) {
        float count = MAX(weights[c], 1);
        weights[c] = single ? n / (float)targets->width / count : MAX(n - count, 1) / count;
    }
    return weights;
}

static predictor_t *solve(const training_t *training, double cost, const examples_t *examples)
{
    const targets_t *targets = examples->targets;
    g_autofree float *weights = balancing_weights(training, targets);
    solver_options_t options = {LOSS_LOGISTIC, cost, 0.001, 1, .class_weights = weights};
    if (targets->task == TASK_REGRESS) {
        /* So that the scores' unit does not matter. Only libsvm's loss is linear in it. */
        double mean, deviation;
        targets_spread(targets, &mean, &deviation);
        options.epsilon = 0.1 * deviation;
        options.cost *= training->method == METHOD_RBF ? deviation : 1;
    }
    predictor_t *self =
        predictor_new(training->method == METHOD_RBF ? FORM_RBF : FORM_LINEAR, targets);
    if (self->form == FORM_RBF)
        self->rbf = rbf_train(examples->rows, targets, &options, 0);
    else
        self->linear = solver_train(examples->rows, targets, &options);
    return self;
}

/* The first is for data that is too small or too large to choose by, and wins ties. */
static const double *cost_choices(method_t method, task_t task)
{
    static const double rbf[N_COSTS] = {2, 0.7, 6, 0.2}, logistic[N_COSTS] = {10, 3, 40, 1},
                        regression[N_COSTS] = {0.3, 0.1, 1, 0.03};
    return method == METHOD_RBF ? rbf : task == TASK_REGRESS ? regression : logistic;
}

static double merit(const training_t *training, const targets_t *targets, const float *outputs)
{
    if (targets->task == TASK_REGRESS)
        return -metric_value(METRIC_RMSE, targets, outputs);
    return metric_value(training->balanced ? METRIC_MACRO_F1 : METRIC_MICRO_F1, targets, outputs);
}

/* What is learned follows the order of the rows, which must therefore not be the file's. */
static examples_t *in_own_order(const examples_t *examples)
{
    g_autofree uint32_t *order = examples_order(examples);
    return examples_select(examples, order, examples->rows->n);
}

/* Keeps the model unless there is a `test` to score. */
static outcome_t *teach(const training_t *training, const examples_t *train, const examples_t *test,
                        err_t *err)
{
    const learner_t *learner = training->learner;
    g_autofree float *weights = balancing_weights(training, train->targets);
    OWNED(examples) *sorted = in_own_order(train);
    lesson_t lesson = {.train = sorted,
                       .probe = test,
                       .epochs = training->epochs ? training->epochs : learner->usual_epochs,
                       .seed = training->seed,
                       .class_weights = weights,
                       .squash_scores = true,
                       .keep_model = !test};
    return learner->teach(learner, &lesson, err);
}

static predictor_t *learn(const training_t *training, const examples_t *examples, err_t *err)
{
    OWNED(outcome) *outcome = teach(training, examples, NULL, err);
    if (!outcome)
        return NULL;
    form_t linear = examples->targets->task == TASK_REGRESS ? FORM_SQUASHED : FORM_LINEAR;
    predictor_t *self = predictor_new(outcome->linear ? linear : FORM_NETWORK, examples->targets);
    self->linear = g_steal_pointer(&outcome->linear);
    self->network = g_steal_pointer(&outcome->state);
    return self;
}

static predictor_t *train_once(const training_t *training, double cost, const examples_t *examples,
                               err_t *err)
{
    if (training->method == METHOD_LEARNER)
        return learn(training, examples, err);
    OWNED(examples) *sorted = in_own_order(examples);
    return solve(training, cost, sorted);
}

/* Cross-validation of one cost or of several. */
typedef struct {
    const training_t *training;
    const examples_t *examples;
    const uint32_t *folds;
    const double *costs;
    float *outputs; /* costs x n x width */
} rehearsal_t;

static void rehearse_fold(void *context, size_t task, unsigned lane G_GNUC_UNUSED)
{
    const rehearsal_t *self = context;
    size_t choice = task / TUNING_FOLDS;
    const targets_t *targets = self->examples->targets;
    OWNED(split) *split =
        split_new(self->examples, NULL, self->folds, (uint32_t)(task % TUNING_FOLDS));
    err_t never;
    OWNED(predictor) *predictor =
        train_once(self->training, self->costs[choice], split->train, &never);
    g_autofree float *outputs = predictor_apply(predictor, NULL, split->test, NULL);
    split_scatter(split, outputs, self->outputs + choice * targets->n * targets->width);
}

/* Puts the best of n costs in `*cost`. Returns its held-out outputs, or NULL for too few groups. */
static float *rehearse(const training_t *training, const examples_t *examples,
                       const uint32_t *groups, const double *costs, size_t n, double *cost)
{
    const targets_t *targets = examples->targets;
    size_t size = targets->n * targets->width, best = 0;
    err_t too_few;
    g_autofree uint32_t *folds =
        folds_assign(examples, groups, TUNING_FOLDS, training->seed, &too_few);
    if (!folds)
        return NULL;
    g_autofree float *outputs = g_new(float, n *size);
    rehearsal_t rehearsal = {.training = training,
                             .examples = examples,
                             .folds = folds,
                             .costs = costs,
                             .outputs = outputs};
    parallel_for(n * TUNING_FOLDS, rehearse_fold, &rehearsal);
    for (size_t choice = 1; choice < n; choice++)
        if (merit(training, targets, outputs + choice * size) >
            merit(training, targets, outputs + best * size))
            best = choice;
    *cost = costs[best];
    return g_memdup2(outputs + best * size, size * sizeof *outputs);
}

static bool tunes_cost(const training_t *training, const targets_t *targets)
{
    return training->method != METHOD_LEARNER && training->cost <= 0 &&
           targets->n * targets->width <= LINEAR_TUNING_LIMIT &&
           (training->method != METHOD_RBF || targets->n <= RBF_TUNING_LIMIT);
}

/* A network would take three times as long, and libsvm's votes are no probabilities. */
static bool can_measure(const training_t *training, task_t task)
{
    return training->method == METHOD_LEARNER
               ? !training->learner->reads_texts
               : training->method == METHOD_LINEAR || !task_type(task)->has_classes;
}

/* `measures` says whether scores are to be measured. Classes always are, for their confidence. */
static predictor_t *train_solver(const training_t *training, const examples_t *examples,
                                 const uint32_t *groups, bool measures, err_t *err)
{
    task_t task = examples->targets->task;
    const double *costs = cost_choices(training->method, task);
    double cost = training->cost > 0 ? training->cost : costs[0];
    bool tunes = tunes_cost(training, examples->targets);
    measures = (measures || task_type(task)->has_classes) && can_measure(training, task);

    size_t most = tunes                            ? SIZE_MAX
                  : training->method == METHOD_RBF ? RBF_TUNING_LIMIT
                                                   : MOST_REHEARSED;
    size_t n = MIN(examples->rows->n, most);
    g_autofree uint32_t *order = examples_order(examples);
    g_autofree uint32_t *own_groups = groups_select(groups, order, n);
    OWNED(examples) *sample = examples_select(examples, order, n);
    g_autofree float *held_out =
        tunes      ? rehearse(training, sample, own_groups, costs, N_COSTS, &cost)
        : measures ? rehearse(training, sample, own_groups, &cost, 1, &cost)
                   : NULL;

    predictor_t *self = train_once(training, cost, examples, err);
    if (!self || !measures || !held_out)
        return self;
    if (task_type(task)->has_classes)
        calibration_scale(self->linear, sample->targets, held_out);
    self->calibration = calibration_measure(sample->targets, held_out);
    return self;
}

/* N-grams are about 1 long and never negative. Rows from a LIBSVM file may be anything. */
static bool suits_blend(const rows_t *rows)
{
    for (size_t e = 0; e < rows->starts[rows->n]; e++)
        if (rows->values[e] < 0 || rows->values[e] > 8)
            return false;
    return true;
}

static predictor_t *train_blend(const training_t *training, const examples_t *examples,
                                const uint32_t *groups)
{
    size_t n = examples->rows->n;
    g_autofree uint32_t *order = examples_order(examples), *folds = NULL;
    g_autofree uint32_t *own_groups = groups_select(groups, order, n);
    OWNED(examples) *sorted = examples_select(examples, order, n);
    uint32_t n_folds = (uint32_t)MIN(n, BLEND_FOLDS);
    err_t too_few;
    while (n_folds > 1 &&
           !(folds = folds_assign(sorted, own_groups, n_folds, training->seed, &too_few)))
        n_folds--;
    OWNED(blend) *blend = blend_train(&(blend_plan_t){.labeled = sorted,
                                                      .pool = training->pool,
                                                      .beyond_pool = training->beyond_pool,
                                                      .names = training->names,
                                                      .folds = folds,
                                                      .n_folds = folds ? n_folds : 0,
                                                      .balanced = training->balanced,
                                                      .seed = training->seed});
    calibration_sharpen(blend->model, blend->tested, blend->held_out);
    size_t width = examples->targets->width;
    for (size_t k = 0; training->held_out && k < blend->tested->n; k++)
        memcpy(training->held_out + order[blend->rows[k]] * width, blend->held_out + k * width,
               width * sizeof(float));
    predictor_t *self = predictor_new(FORM_LINEAR, examples->targets);
    self->linear = g_steal_pointer(&blend->model);
    self->calibration = calibration_measure(blend->tested, blend->held_out);
    return self;
}

bool training_blends(const training_t *training, task_t task)
{
    /* From labels alone, liblinear's class weights find rare classes better than a shifted bias. */
    bool weighs_classes = training->balanced && !training->names && !training->pool;
    return training->method == METHOD_LINEAR && training->cost <= 0 && !weighs_classes &&
           task_type(task)->has_classes;
}

static predictor_t *train_any(const training_t *training, const examples_t *examples,
                              const uint32_t *groups, bool measures, err_t *err)
{
    if (training_blends(training, examples->targets->task) && suits_blend(examples->rows) &&
        (!training->pool || suits_blend(training->pool->rows)))
        return train_blend(training, examples, groups);
    if (examples->rows->n == 0) {
        err_set(err, ERR_INPUT, "there is no label to learn from");
        return NULL;
    }
    if (training->method == METHOD_RBF && examples->targets->task == TASK_MULTILABEL) {
        err_set(err, ERR_USAGE, "rbf learns one class or score for each item, not several labels");
        return NULL;
    }
    if (training->method == METHOD_RBF && examples->rows->n > RBF_MAX_EXAMPLES) {
        err_set(err, ERR_LIMIT, "rbf learns from at most %d items: use the linear learner",
                RBF_MAX_EXAMPLES);
        return NULL;
    }
    return train_solver(training, examples, groups, measures, err);
}

predictor_t *predictor_train(const training_t *training, const examples_t *examples,
                             const uint32_t *groups, err_t *err)
{
    return train_any(training, examples, groups, true, err);
}

float *predictor_try(const training_t *training, const examples_t *train, const uint32_t *groups,
                     const examples_t *test, err_t *err)
{
    if (training->method != METHOD_LEARNER || !training->learner->reads_texts) {
        OWNED(predictor) *predictor = train_any(training, train, groups, false, err);
        return predictor ? predictor_apply(predictor, NULL, test, err) : NULL;
    }
    OWNED(outcome) *outcome = teach(training, train, test, err);
    if (!outcome)
        return NULL;
    size_t size = test->rows->n * outcome->width;
    return g_memdup2(outcome->probe_outputs + (outcome->epochs - 1) * size, size * sizeof(float));
}
