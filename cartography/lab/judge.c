#include "cartography/lab/judge.h"

#include "cartography/learn/solvers.h"
#include "cartography/learn/task.h"
#include "cartography/model/quality.h"

#include <math.h>

static void train_and_apply(const protocol_t *protocol, const round_spec_t *spec,
                            const examples_t *labeled, const rows_t *test, float *outputs)
{
    g_autofree float *weights = round_class_weights(spec, labeled->targets);
    bool has_classes = task_type(labeled->targets->task)->has_classes;
    solver_options_t options = {.loss = LOSS_SQUARED_HINGE_DUAL,
                                .cost = 1,
                                .tolerance = has_classes ? 0.1 : 0.001,
                                .bias = 0.3,
                                .class_weights = weights};
    if (g_str_equal(protocol->judge, "libsvm")) {
        OWNED(rbf) *model = rbf_train(labeled->rows, labeled->targets, &options, 0);
        rbf_apply(model, test, outputs);
    } else {
        OWNED(linear) *model = solver_train(labeled->rows, labeled->targets, &options);
        linear_apply(model, test, outputs);
    }
}

/* A judge that gives every item the same score knows nothing. */
static verdict_t measure_scores(const targets_t *truth, const float *outputs)
{
    double correlation = metric_value(METRIC_PEARSON, truth, outputs);
    return (verdict_t){isnan(correlation) ? 0 : correlation, NAN, NAN};
}

static double rare_recall(const testbed_t *testbed, const char *target, const tally_t *tallies)
{
    g_autofree bool *rare = testbed_rare_classes(testbed, target);
    double sum = 0, classes = 0;
    for (size_t c = 0; c < testbed->classes->n; c++)
        if (rare[c] && tallies[c].support)
            sum += tally_recall(tallies[c]), classes++;
    return classes > 0 ? sum / classes : NAN;
}

verdict_t judge_labels(const testbed_t *testbed, const protocol_t *protocol,
                       const round_spec_t *spec, const examples_t *labeled)
{
    const targets_t *truth = testbed->test.targets;
    g_autofree float *outputs = g_new0(float, truth->n * truth->width);
    if (spec->model)
        linear_apply(spec->model, testbed->held_out->rows, outputs);
    else if (labeled->rows->n)
        train_and_apply(protocol, spec, labeled, testbed->held_out->rows, outputs);
    if (!task_type(truth->task)->has_classes)
        return measure_scores(truth, outputs);
    g_autofree tally_t *tallies = metric_tallies(truth, outputs);
    return (verdict_t){.headline = metrics_micro_f1(tallies, truth->width),
                       .macro_f1 = metrics_macro_f1(tallies, truth->width),
                       .rare_recall = rare_recall(testbed, spec->target, tallies)};
}
