#include "cartography/model/evaluation.h"

#include "cartography/base/parallel.h"
#include "cartography/model/folds.h"
#include "cartography/stats/describe.h"

#include <math.h>

/* A bootstrap is cut from the most to the fewest resamples as the outputs grow past the budget. */
enum {
    MOST_RESAMPLES = 1000,
    FEWEST_RESAMPLES = 100,
    RESAMPLING_BUDGET = 2000000
};

static size_t run_size(const evaluation_t *self)
{
    return self->truth->n * self->truth->width;
}

static evaluation_t *evaluation_new(targets_t *truth, uint32_t *groups, uint32_t runs)
{
    evaluation_t *self = g_new(evaluation_t, 1);
    size_t size = runs * truth->n * truth->width;
    *self = (evaluation_t){truth, groups, runs, g_new(float, size), g_new(float, size)};
    return self;
}

void evaluation_destroy(evaluation_t **self_p)
{
    evaluation_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    targets_destroy(&self->truth);
    g_free(self->groups);
    g_free(self->outputs);
    g_free(self->baseline);
    g_free(self);
}

/* The outputs for n examples of a model that knows only its training targets. */
static float *constant_outputs(const targets_t *train, size_t n)
{
    uint32_t width = train->width;
    g_autofree double *sums = g_new0(double, width);
    for (size_t i = 0; train->task == TASK_CLASSIFY && i < train->n; i++)
        sums[train->classes[i]]++;
    for (size_t i = 0; train->task != TASK_CLASSIFY && i < train->n * width; i++)
        sums[i % width] += train->values[i];
    double threshold = train->task == TASK_MULTILABEL ? 0.5 : 0;
    float *outputs = g_new(float, n *width);
    for (size_t i = 0; i < n * width; i++)
        outputs[i] = (float)(sums[i % width] / (double)train->n - threshold);
    return outputs;
}

/* One task for each training: runs x folds, where a given test set is a single fold. */
typedef struct {
    const training_t *training;
    const test_plan_t *plan;
    evaluation_t *result;
    uint32_t n_folds;
    GPtrArray *folds; /* for each run */
    err_t *failure;
    int failed; /* atomic */
} work_t;

static int test_on_given_set(const work_t *work, const training_t *training, size_t run, err_t *err)
{
    const test_plan_t *plan = work->plan;
    g_autofree float *outputs =
        predictor_try(training, plan->examples, plan->groups, plan->test, err);
    if (!outputs)
        return -1;
    g_autofree float *baseline = constant_outputs(plan->examples->targets, plan->test->rows->n);
    size_t size = run_size(work->result);
    memcpy(work->result->outputs + run * size, outputs, size * sizeof(float));
    memcpy(work->result->baseline + run * size, baseline, size * sizeof(float));
    return 0;
}

static int test_on_fold(const work_t *work, const training_t *training, size_t run, uint32_t fold,
                        err_t *err)
{
    OWNED(split) *split =
        split_new(work->plan->examples, work->plan->groups, work->folds->pdata[run], fold);
    g_autofree float *outputs =
        predictor_try(training, split->train, split->train_groups, split->test, err);
    if (!outputs)
        return -1;
    g_autofree float *baseline = constant_outputs(split->train->targets, split->test->rows->n);
    split_scatter(split, outputs, work->result->outputs + run * run_size(work->result));
    split_scatter(split, baseline, work->result->baseline + run * run_size(work->result));
    return 0;
}

static void run_task(void *context, size_t task, unsigned lane)
{
    work_t *work = context;
    if (g_atomic_int_get(&work->failed))
        return;
    if (lane == 0)
        progress_report(work->plan->progress, "evaluating", task,
                        (size_t)work->plan->seeds * work->n_folds);
    size_t run = task / work->n_folds;
    training_t training = *work->training;
    training.seed += run;
    err_t err = {0};
    int status = work->plan->test
                     ? test_on_given_set(work, &training, run, &err)
                     : test_on_fold(work, &training, run, (uint32_t)(task % work->n_folds), &err);
    if (status < 0 && g_atomic_int_compare_and_exchange(&work->failed, false, true))
        *work->failure = err;
}

static evaluation_t *evaluation_for(const test_plan_t *plan)
{
    const examples_t *tested = plan->test ? plan->test : plan->examples;
    size_t n = tested->rows->n;
    uint32_t *groups = plan->groups && !plan->test
                           ? g_memdup2(plan->groups, n * sizeof(uint32_t))
                           : groups_from_fingerprints(tested->fingerprints, n);
    return evaluation_new(targets_copy(tested->targets), groups, plan->seeds);
}

evaluation_t *evaluation_run(const training_t *training, const test_plan_t *plan, err_t *err)
{
    g_autoptr(GPtrArray) folds = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t run = 0; !plan->test && run < plan->seeds; run++) {
        uint32_t *assigned =
            folds_assign(plan->examples, plan->groups, plan->folds, training->seed + run, err);
        if (!assigned)
            return NULL;
        g_ptr_array_add(folds, assigned);
    }
    OWNED(evaluation) *self = evaluation_for(plan);
    work_t work = {training, plan, self, plan->test ? 1 : plan->folds, folds, err};
    size_t n_tasks = (size_t)plan->seeds * work.n_folds;
    /* A network takes the whole machine by itself, and a single training may use all cores. */
    if (n_tasks == 1 || (training->method == METHOD_LEARNER && training->learner->reads_texts))
        for (size_t task = 0; task < n_tasks; task++)
            run_task(&work, task, 0);
    else
        parallel_for(n_tasks, run_task, &work);
    return work.failed ? NULL : g_steal_pointer(&self);
}

evaluation_t *evaluation_select(const evaluation_t *self, const uint32_t *which, size_t n)
{
    evaluation_t *part = evaluation_new(targets_select(self->truth, which, n),
                                        groups_select(self->groups, which, n), self->runs);
    size_t width = self->truth->width;
    for (size_t run = 0; run < self->runs; run++) {
        for (size_t i = 0; i < n; i++) {
            size_t from = run * run_size(self) + which[i] * width, to = (run * n + i) * width;
            memcpy(part->outputs + to, self->outputs + from, width * sizeof(float));
            memcpy(part->baseline + to, self->baseline + from, width * sizeof(float));
        }
    }
    return part;
}

static double *values_by_run(const evaluation_t *self, metric_t metric, const float *outputs)
{
    double *values = g_new(double, self->runs);
    for (size_t run = 0; run < self->runs; run++)
        values[run] = metric_value(metric, self->truth, outputs + run * run_size(self));
    return values;
}

static double mean_value(const evaluation_t *self, metric_t metric, const float *outputs)
{
    g_autofree double *values = values_by_run(self, metric, outputs);
    return stats_mean(values, self->runs);
}

typedef struct {
    const evaluation_t *evaluation;
    const members_t *members;
    metric_t metric;
    bool less_baseline;
} resampling_t;

static double resampled_value(const void *context, const uint32_t *groups, size_t n)
{
    const resampling_t *self = context;
    const size_t *starts = self->members->starts;
    g_autoptr(GArray) which = g_array_new(false, false, sizeof(uint32_t));
    for (size_t i = 0; i < n; i++)
        g_array_append_vals(which, self->members->examples + starts[groups[i]],
                            (unsigned)(starts[groups[i] + 1] - starts[groups[i]]));
    OWNED(evaluation) *part = evaluation_select(self->evaluation, (void *)which->data, which->len);
    return mean_value(part, self->metric, part->outputs) -
           (self->less_baseline ? mean_value(part, self->metric, part->baseline) : 0);
}

static interval_t bootstrap(const evaluation_t *self, metric_t metric, bool less_baseline)
{
    OWNED(members) *members = members_new(self->groups, self->truth->n);
    size_t affordable = RESAMPLING_BUDGET / (self->runs * self->truth->n);
    rng_t rng = rng_seeded(0, "evaluation");
    return stats_bootstrap(resampled_value, &(resampling_t){self, members, metric, less_baseline},
                           members->n_groups, CLAMP(affordable, FEWEST_RESAMPLES, MOST_RESAMPLES),
                           &rng);
}

summary_t evaluation_summarize(const evaluation_t *self, metric_t metric)
{
    g_autofree double *values = values_by_run(self, metric, self->outputs);
    interval_t mean = bootstrap(self, metric, false);
    bool correlation = metric == METRIC_PEARSON || metric == METRIC_SPEARMAN;
    return (summary_t){
        .mean = mean.estimate,
        .median = isnan(mean.estimate) ? NAN : stats_quantile(values, self->runs, 0.5),
        .deviation = stats_deviation(values, self->runs),
        .low = mean.low,
        .high = mean.high,
        .baseline = correlation ? NAN : mean_value(self, metric, self->baseline),
    };
}

interval_t evaluation_gain(const evaluation_t *self, metric_t metric)
{
    return bootstrap(self, metric, true);
}
