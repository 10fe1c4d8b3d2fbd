#include "cartography/model/predictor.h"

#include "cartography/base/parallel.h"
#include "cartography/learn/outputs.h"
#include "cartography/learn/solvers.h"
#include "cartography/model/folds.h"
#include "cartography/model/quality.h"

#include <math.h>

/* Stored in model files. */
typedef enum {
    FORM_LINEAR,
    FORM_RBF,
    FORM_NETWORK,
    FORM_SQUASHED, /* linear, then tanh */
} form_t;

enum {
    TUNING_FOLDS = 3,
    N_COSTS = 4,
    /* Past these, choosing the cost would take minutes. Rows times outputs, and rows. */
    LINEAR_TUNING_LIMIT = 100000,
    RBF_TUNING_LIMIT = 2500,
};

struct predictor {
    form_t form;
    uint32_t width;
    float lowest, highest; /* no output leaves this range */
    linear_t *linear;
    rbf_t *rbf;
    GBytes *network;
};

static predictor_t *predictor_new(form_t form, const targets_t *targets)
{
    predictor_t *self = g_new(predictor_t, 1);
    *self = (predictor_t){form, targets->width, -G_MAXFLOAT, G_MAXFLOAT};
    if (targets->task == TASK_REGRESS)
        targets_range(targets, &self->lowest, &self->highest);
    return self;
}

void predictor_destroy(predictor_t **self_p)
{
    predictor_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    linear_destroy(&self->linear);
    rbf_destroy(&self->rbf);
    g_bytes_unref(self->network);
    g_free(self);
}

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

typedef struct {
    const training_t *training;
    const examples_t *examples;
    const uint32_t *folds;
    const double *costs;
    float *outputs; /* N_COSTS x n x width */
} tuning_t;

static void try_cost(void *context, size_t task, unsigned lane G_GNUC_UNUSED)
{
    const tuning_t *self = context;
    size_t choice = task / TUNING_FOLDS;
    const targets_t *targets = self->examples->targets;
    OWNED(split) *split =
        split_new(self->examples, NULL, self->folds, (uint32_t)(task % TUNING_FOLDS));
    OWNED(predictor) *predictor = solve(self->training, self->costs[choice], split->train);
    g_autofree float *outputs = predictor_apply(predictor, NULL, split->test, NULL);
    split_scatter(split, outputs, self->outputs + choice * targets->n * targets->width);
}

static double merit(const training_t *training, const targets_t *targets, const float *outputs)
{
    if (targets->task == TASK_REGRESS)
        return -metric_value(METRIC_RMSE, targets, outputs);
    return metric_value(training->balanced ? METRIC_MACRO_F1 : METRIC_MICRO_F1, targets, outputs);
}

static double choose_cost(const training_t *training, const examples_t *examples,
                          const uint32_t *groups)
{
    const targets_t *targets = examples->targets;
    const double *costs = cost_choices(training->method, targets->task);
    size_t size = targets->n * targets->width;
    if (size > LINEAR_TUNING_LIMIT ||
        (training->method == METHOD_RBF && targets->n > RBF_TUNING_LIMIT))
        return costs[0];
    err_t too_few;
    g_autofree uint32_t *folds =
        folds_assign(examples, groups, TUNING_FOLDS, training->seed, &too_few);
    if (!folds)
        return costs[0];
    g_autofree float *outputs = g_new(float, N_COSTS *size);
    tuning_t tuning = {training, examples, folds, costs, outputs};
    parallel_for((size_t)N_COSTS * TUNING_FOLDS, try_cost, &tuning);
    size_t best = 0;
    for (size_t choice = 1; choice < N_COSTS; choice++)
        if (merit(training, targets, outputs + choice * size) >
            merit(training, targets, outputs + best * size))
            best = choice;
    return costs[best];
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

predictor_t *predictor_train(const training_t *training, const examples_t *examples,
                             const uint32_t *groups, err_t *err)
{
    g_assert(examples->rows->n > 0);
    if (training->method == METHOD_RBF && examples->targets->task == TASK_MULTILABEL) {
        err_set(err, ERR_USAGE, "rbf learns one class or score for each item, not several labels");
        return NULL;
    }
    if (training->method == METHOD_RBF && examples->rows->n > RBF_MAX_EXAMPLES) {
        err_set(err, ERR_LIMIT, "rbf learns from at most %d items: use the linear learner",
                RBF_MAX_EXAMPLES);
        return NULL;
    }
    if (training->method == METHOD_LEARNER)
        return learn(training, examples, err);
    OWNED(examples) *sorted = in_own_order(examples);
    double cost = training->cost > 0 ? training->cost : choose_cost(training, examples, groups);
    return solve(training, cost, sorted);
}

float *predictor_apply(const predictor_t *self, const learner_t *learner,
                       const examples_t *examples, err_t *err)
{
    size_t size = examples->rows->n * self->width;
    float *outputs = g_new(float, MAX(size, 1));
    if (self->linear) {
        linear_apply(self->linear, examples->rows, outputs);
    } else if (self->rbf) {
        rbf_apply(self->rbf, examples->rows, outputs);
    } else {
        g_assert(learner);
        if (learner->apply(learner, self->network, examples, self->width, outputs, err) < 0) {
            g_free(outputs);
            return NULL;
        }
    }
    for (size_t i = 0; i < size; i++) {
        if (self->form == FORM_SQUASHED)
            outputs_squash(&outputs[i], self->lowest, self->highest);
        outputs[i] = fminf(fmaxf(outputs[i], self->lowest), self->highest);
    }
    return outputs;
}

float *predictor_try(const training_t *training, const examples_t *train, const uint32_t *groups,
                     const examples_t *test, err_t *err)
{
    if (training->method != METHOD_LEARNER || !training->learner->reads_texts) {
        OWNED(predictor) *predictor = predictor_train(training, train, groups, err);
        return predictor ? predictor_apply(predictor, NULL, test, err) : NULL;
    }
    OWNED(outcome) *outcome = teach(training, train, test, err);
    if (!outcome)
        return NULL;
    size_t size = test->rows->n * outcome->width;
    return g_memdup2(outcome->probe_outputs + (outcome->epochs - 1) * size, size * sizeof(float));
}

bool predictor_is_network(const predictor_t *self)
{
    return self->form == FORM_NETWORK;
}

bool predictor_is_probabilistic(const predictor_t *self)
{
    return self->form != FORM_RBF;
}

void predictor_pack(const predictor_t *self, GByteArray *out)
{
    pack_u32(out, self->form);
    pack_array(out, (float[]){self->lowest, self->highest}, 2, sizeof(float));
    if (self->linear) {
        linear_pack(self->linear, out);
    } else if (self->rbf) {
        rbf_pack(self->rbf, out);
    } else {
        size_t size;
        const void *bytes = g_bytes_get_data(self->network, &size);
        pack_u64(out, size);
        pack_array(out, bytes, size, 1);
    }
}

predictor_t *predictor_unpack(unpack_t *in, task_t task, uint32_t width, uint32_t dense_dim,
                              uint32_t sparse_dim)
{
    uint32_t form = unpack_u32(in);
    g_autofree float *range = unpack_array(in, 2, sizeof(float));
    if (!range ||
        !unpack_require(in, form <= FORM_SQUASHED && isfinite(range[0]) && isfinite(range[1])))
        return NULL;
    OWNED(predictor) *self = g_new(predictor_t, 1);
    *self = (predictor_t){(form_t)form, width, range[0], range[1]};
    if (form == FORM_LINEAR || form == FORM_SQUASHED) {
        const linear_t *linear = self->linear = linear_unpack(in);
        unpack_require(in, linear && linear->width == width && linear->dense_dim == dense_dim &&
                               linear->sparse_dim == sparse_dim);
    } else if (form == FORM_RBF) {
        self->rbf = rbf_unpack(in, task, width, dense_dim, sparse_dim);
    } else {
        size_t size = unpack_u64(in);
        void *bytes = unpack_array(in, size, 1);
        self->network = bytes ? g_bytes_new_take(bytes, size) : NULL;
    }
    return in->failed ? NULL : g_steal_pointer(&self);
}
