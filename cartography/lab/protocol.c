#include "cartography/lab/protocol.h"

#include "cartography/learn/task.h"

#define FIELD(name) .offset = offsetof(protocol_t, name)

const param_t protocol_params[] = {
    {"initial", PARAM_INT, "N", "Random labels to start from", "25", .min = 0, .max = 1e6,
     FIELD(initial)},
    {"cover_classes", PARAM_FLAG, NULL, "Let those include a label of each class",
     FIELD(cover_classes)},
    {"batch", PARAM_INT, "N", "Labels that each round adds", "25", .min = 1, .max = 1e5,
     FIELD(batch)},
    {"rounds", PARAM_INT, "N", "Rounds to simulate", "19", .min = 1, .max = 1e4, FIELD(rounds)},
    {"noise", PARAM_REAL, "SHARE", "How often the simulated annotator gives a wrong label", "0",
     .min = 0, .max = 1, FIELD(noise)},
    {"off_topic_answer", PARAM_STRING, "ANSWER", "What that annotator does with an off-topic text",
     "skip", .choices = "skip|guess", FIELD(off_topic_answer)},
    {"judge", PARAM_STRING, "NAME", "The model that measures every strategy's labels", "liblinear",
     .choices = "liblinear|libsvm", FIELD(judge)},
    {"metric", PARAM_STRING, "NAME",
     "What the area and the tests measure; the first that suits the labels by default",
     .choices = "accuracy|micro-f1|correlation|macro-f1|rare-found|reading-saved", FIELD(metric)},
    {"recall", PARAM_REAL, "SHARE", "The share of the rare class that reading-saved must find",
     "0.95", .min = 0.01, .max = 1, FIELD(recall)},
    {0},
};

const char *measure_name(measure_t metric, task_t task)
{
    static const char *const headlines[] = {[TASK_CLASSIFY] = "accuracy",
                                            [TASK_MULTILABEL] = "micro-f1",
                                            [TASK_REGRESS] = "correlation"};
    const char *const names[] = {[MEASURE_HEADLINE] = headlines[task],
                                 [MEASURE_MACRO_F1] = "macro-f1",
                                 [MEASURE_RARE_FOUND] = "rare-found",
                                 [MEASURE_READING_SAVED] = "reading-saved"};
    return names[metric];
}

measure_t protocol_metric(const protocol_t *self)
{
    for (measure_t metric = MEASURE_MACRO_F1; metric <= MEASURE_READING_SAVED; metric++)
        if (g_strcmp0(self->metric, measure_name(metric, TASK_CLASSIFY)) == 0)
            return metric;
    return MEASURE_HEADLINE;
}

static int check_metric(const protocol_t *self, const testbed_t *testbed, const char *target,
                        err_t *err)
{
    task_t task = testbed->train.targets->task;
    measure_t metric = protocol_metric(self);
    bool suits = metric == MEASURE_HEADLINE ? g_str_equal(self->metric, measure_name(metric, task))
                                            : task_type(task)->has_classes;
    if (!suits)
        return err_set(err, ERR_USAGE, "--metric %s does not suit these labels; %s does",
                       self->metric, measure_name(MEASURE_HEADLINE, task));
    size_t n_rare;
    g_free(testbed_rare_rows(testbed, target, &n_rare));
    if (n_rare == 0 && (metric == MEASURE_RARE_FOUND || metric == MEASURE_READING_SAVED))
        return err_set(err, ERR_USAGE, "no class is rare, so --metric %s needs a --target",
                       self->metric);
    return 0;
}

int protocol_check(const protocol_t *self, const testbed_t *testbed, const char *target, err_t *err)
{
    const task_type_t *type = task_type(testbed->train.targets->task);
    if (type->several && g_str_equal(self->judge, "libsvm"))
        return err_set(err, ERR_USAGE, "--judge libsvm takes one label for each item, not several");
    if (testbed->names && (!type->has_classes || type->several))
        return err_set(err, ERR_USAGE, "--class-file needs one class for each item");
    if (testbed->names && g_str_equal(self->judge, "libsvm"))
        return err_set(err, ERR_USAGE, "with --class-file, the model that it starts is the judge");
    if (self->cover_classes && !type->has_classes)
        return err_set(err, ERR_USAGE, "--cover-classes needs classes, and the labels are scores");
    g_autofree size_t *counts = testbed_count_classes(testbed);
    size_t present = 0;
    for (size_t c = 0; c < testbed->classes->n; c++)
        present += counts[c] > 0;
    if (self->cover_classes && (size_t)self->initial < present)
        return err_set(err, ERR_USAGE, "--cover-classes needs --initial %zu or more", present);
    return self->metric ? check_metric(self, testbed, target, err) : 0;
}

void protocol_fit_to_pool(protocol_t *self, size_t n)
{
    self->initial = MIN(self->initial, (int64_t)n);
    self->rounds = MIN(self->rounds, ((int64_t)n - self->initial + self->batch - 1) / self->batch);
}

size_t protocol_labels(const protocol_t *self, size_t round, size_t n)
{
    return MIN(n, (size_t)self->initial + round * (size_t)self->batch);
}
