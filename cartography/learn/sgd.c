#include "cartography/learn/sgd.h"

#include "cartography/base/rng.h"
#include "cartography/kernels/kernels.h"
#include "cartography/learn/outputs.h"

/* For rows of unit length. Other rows get the rate divided by their mean squared length. */
static const double weight_rate = 0.5;
static const float bias_rate = 0.01f;
/* Times the rate, for an averaged model of classes. Scores would overshoot. */
static const float averaged_boost = 4;

typedef struct {
    const lesson_t *lesson;
    linear_t *model;
    linear_t *mean; /* or NULL */
    slotted_t *train;
    float sparse_rate, dense_rate;
    /* Dense rows are learned around their mean, which embeddings are often far from. The model
     * takes raw rows all the same: each update moves the bias to make up for it. */
    float *dense_mean;
    float deviation, lowest, highest; /* of scores */
    float *outputs, *pull, *step, *centered;
} trainer_t;

static float rate_for(double sum_of_squares, size_t n)
{
    return sum_of_squares > 1e-30 ? (float)(weight_rate * (double)n / sum_of_squares) : 0;
}

static void measure_rows(trainer_t *self, const rows_t *rows)
{
    double squares = 0;
    for (size_t e = 0; e < rows->starts[rows->n]; e++)
        squares += (double)rows->values[e] * rows->values[e];
    self->sparse_rate = rate_for(squares, rows->n);

    size_t dim = rows->dense_dim;
    g_autofree double *sums = g_new0(double, dim);
    for (size_t i = 0; i < rows->n; i++)
        for (size_t j = 0; j < dim; j++)
            sums[j] += rows->dense[i * dim + j];
    for (size_t j = 0; j < dim; j++)
        self->dense_mean[j] = (float)(sums[j] / (double)MAX(rows->n, 1));
    squares = 0;
    for (size_t i = 0; i < rows->n; i++) {
        for (size_t j = 0; j < dim; j++) {
            double offset = (double)rows->dense[i * dim + j] - self->dense_mean[j];
            squares += offset * offset;
        }
    }
    self->dense_rate = rate_for(squares, rows->n);
}

/* Minus the loss's gradient at the outputs. */
static void compute_pull(trainer_t *self, size_t i)
{
    const targets_t *targets = self->lesson->train->targets;
    float *pull = self->pull;
    outputs_activate(targets->task, self->outputs, targets->width, pull);
    const task_type_t *type = task_type(targets->task);
    bool squashed = !type->has_classes && self->lesson->squash_scores;
    float slope = squashed ? outputs_squash(pull, self->lowest, self->highest) : 1;
    type->pull(targets, i, self->lesson->class_weights, pull);
    if (!type->has_classes)
        pull[0] = slope * CLAMP(pull[0], -self->deviation, self->deviation);
}

static const float *scaled_pull(trainer_t *self, float rate)
{
    for (size_t k = 0; k < self->model->width; k++)
        self->step[k] = self->pull[k] * rate;
    return self->step;
}

static void update(trainer_t *self, size_t i)
{
    const kernels_t *kernel = kernels();
    linear_t *model = self->model;
    const rows_t *rows = self->train->rows;
    row_t row = rows_get(rows, i);
    kernel->scatter((matrix_t){model->sparse_weights, model->stride},
                    scaled_pull(self, self->sparse_rate), self->train->sparse + rows->starts[i],
                    row.values, row.n_entries);
    float bias_step = bias_rate;
    if (model->dense_dim) {
        for (size_t j = 0; j < model->dense_dim; j++)
            self->centered[j] = row.dense[j] - self->dense_mean[j];
        kernel->scatter((matrix_t){model->dense_weights, model->stride},
                        scaled_pull(self, self->dense_rate), self->train->dense, self->centered,
                        model->dense_dim);
        bias_step -=
            self->dense_rate * kernel->dot(self->centered, self->dense_mean, model->dense_dim);
    }
    for (size_t k = 0; k < model->width; k++)
        model->bias[k] += bias_step * self->pull[k];
}

/* Adds `share` of the model's weights to those of `mean`, which has the same slots. */
static void add_weights(linear_t *mean, const linear_t *model, float share)
{
    const size_t rows[] = {model->n_slots, model->dense_dim, 1};
    const float *from[] = {model->sparse_weights, model->dense_weights, model->bias};
    float *to[] = {mean->sparse_weights, mean->dense_weights, mean->bias};
    for (size_t part = 0; part < G_N_ELEMENTS(rows); part++)
        for (size_t i = 0; i < rows[part] * model->stride; i++)
            to[part][i] += share * from[part][i];
}

static void run_epochs(trainer_t *self, outcome_t *outcome)
{
    const lesson_t *lesson = self->lesson;
    size_t n = lesson->train->rows->n, width = outcome->width;
    OWNED(slotted) *probe = lesson->probe ? slotted_new(self->model, lesson->probe->rows) : NULL;
    rng_t rng = rng_seeded(lesson->seed, "epochs");
    for (size_t epoch = 0; epoch < lesson->epochs; epoch++) {
        g_autofree uint32_t *order = rng_permutation(&rng, n);
        for (size_t step = 0; step < n; step++) {
            size_t i = order[step];
            linear_forward(self->model, self->train, i, self->outputs);
            memcpy(outcome->train_outputs + (epoch * n + i) * width, self->outputs,
                   width * sizeof *self->outputs);
            compute_pull(self, i);
            update(self, i);
        }
        size_t early = lesson->epochs / 2;
        if (self->mean && epoch >= early)
            add_weights(self->mean, self->model, 1 / (float)(lesson->epochs - early));
        if (probe)
            linear_forward_all(self->model, probe,
                               outcome->probe_outputs + epoch * probe->rows->n * width);
    }
}

outcome_t *sgd_teach(const lesson_t *lesson)
{
    const rows_t *rows = lesson->train->rows;
    const targets_t *targets = lesson->train->targets;
    OWNED(linear) *model = linear_new(rows, targets->width);
    OWNED(slotted) *train = slotted_new(model, rows);
    OWNED(linear) *mean_model = lesson->averaged ? linear_copy(model) : NULL;
    size_t stride = model->stride, dim = model->dense_dim;
    g_autofree float *scratch = g_new0(float, 3 * stride + 2 * dim);
    trainer_t self = {
        .lesson = lesson,
        .model = model,
        .mean = mean_model,
        .train = train,
        .outputs = scratch,
        .pull = scratch + stride,
        .step = scratch + 2 * stride,
        .centered = scratch + 3 * stride,
        .dense_mean = scratch + 3 * stride + dim,
    };
    measure_rows(&self, rows);
    if (targets->task == TASK_REGRESS) {
        double mean, deviation;
        targets_spread(targets, &mean, &deviation);
        model->bias[0] = (float)mean;
        self.deviation = (float)deviation;
        targets_range(targets, &self.lowest, &self.highest);
    } else if (lesson->averaged) {
        self.sparse_rate *= averaged_boost;
        self.dense_rate *= averaged_boost;
    }
    outcome_t *outcome = outcome_new(lesson);
    run_epochs(&self, outcome);
    if (lesson->keep_model)
        outcome->linear = mean_model ? g_steal_pointer(&mean_model) : g_steal_pointer(&model);
    return outcome;
}

static outcome_t *teach(const learner_t *self G_GNUC_UNUSED, const lesson_t *lesson,
                        err_t *err G_GNUC_UNUSED)
{
    return sgd_teach(lesson);
}

const learner_t sgd_learner = {.teach = teach, .usual_epochs = 10};
