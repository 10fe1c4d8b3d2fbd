#include "cartography/lab/trial.h"

#include "cartography/base/rng.h"
#include "cartography/learn/outputs.h"
#include "cartography/learn/solvers.h"
#include "cartography/stats/metrics.h"

#include <math.h>

#define FIELD(name) .offset = offsetof(protocol_t, name)

const param_t protocol_params[] = {
    {"initial", PARAM_INT, "N", "Random labels to start from", "25", .min = 0, .max = 1e6,
     FIELD(initial)},
    {"batch", PARAM_INT, "N", "Labels that each round adds", "25", .min = 1, .max = 1e5,
     FIELD(batch)},
    {"rounds", PARAM_INT, "N", "Rounds to simulate", "19", .min = 1, .max = 1e4, FIELD(rounds)},
    {"noise", PARAM_REAL, "SHARE", "How often the simulated annotator gives a wrong class", "0",
     .min = 0, .max = 1, FIELD(noise)},
    {"judge", PARAM_STRING, "NAME", "The model that measures every strategy's labels", "liblinear",
     .choices = "liblinear|libsvm", FIELD(judge)},
    {0},
};

void protocol_fit_to_pool(protocol_t *self, size_t n)
{
    self->initial = MIN(self->initial, (int64_t)n);
    self->rounds = MIN(self->rounds, ((int64_t)n - self->initial + self->batch - 1) / self->batch);
}

size_t protocol_labels(const protocol_t *self, size_t round, size_t n)
{
    return MIN(n, (size_t)self->initial + round * (size_t)self->batch);
}

static size_t labels_after(const trial_plan_t *plan, size_t round)
{
    return protocol_labels(&plan->protocol, round, plan->testbed->pool->n);
}

static trial_t *trial_new(const trial_plan_t *plan)
{
    trial_t *self = g_new0(trial_t, 1);
    self->n_verdicts = (size_t)plan->protocol.rounds + 1;
    self->n_picks = labels_after(plan, self->n_verdicts - 1);
    self->picks = g_new0(uint32_t, self->n_picks);
    self->verdicts = g_new0(verdict_t, self->n_verdicts);
    return self;
}

void trial_destroy(trial_t **self_p)
{
    g_autofree trial_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->picks);
    g_free(self->verdicts);
    g_free(self->fallback);
}

/* The annotator errs by row and seed, so paired trials meet the same mistakes. */
static targets_t *annotate(const trial_plan_t *plan, const uint32_t *rows, size_t n)
{
    targets_t *labels = targets_select(plan->testbed->train.targets, rows, n);
    uint64_t stream = rng_seeded(plan->seed, "annotator").state;
    for (size_t i = 0; i < n && labels->width > 1; i++) {
        rng_t rng = {rng_mix(stream, rows[i])};
        if (rng_uniform(&rng) < plan->protocol.noise) {
            uint32_t shift = 1 + (uint32_t)rng_below(&rng, labels->width - 1);
            labels->classes[i] = (labels->classes[i] + shift) % labels->width;
        }
    }
    return labels;
}

/* Grows `labeled` to the picks that are made by the end of a round. */
static void label_picks(const trial_plan_t *plan, const uint32_t *picks, size_t round,
                        examples_t *labeled)
{
    size_t before = labeled->rows->n, n = labels_after(plan, round);
    OWNED(examples) *batch =
        examples_from_pool(plan->testbed->pool, picks + before, n - before, NULL);
    examples_append(labeled, batch);
    labeled->targets = annotate(plan, picks, n);
    if (plan->learner && plan->learner->reads_texts)
        labeled->texts = strings_select(plan->testbed->train.texts, picks, n);
}

static void train_and_apply(const trial_plan_t *plan, const examples_t *labeled, float *outputs)
{
    g_autofree float *weights = round_class_weights(&plan->spec, labeled->targets);
    solver_options_t options = {LOSS_SQUARED_HINGE_DUAL, .cost = 1, .tolerance = 0.1, .bias = 0.3,
                                .class_weights = weights};
    const rows_t *test = plan->testbed->held_out->rows;
    if (g_str_equal(plan->protocol.judge, "libsvm")) {
        OWNED(rbf) *model = rbf_train(labeled->rows, labeled->targets, &options, 0);
        rbf_apply(model, test, outputs);
    } else {
        OWNED(linear) *model = solver_train(labeled->rows, labeled->targets, &options);
        linear_apply(model, test, outputs);
    }
}

static double rare_recall(const trial_plan_t *plan, const tally_t *tallies)
{
    g_autofree bool *rare = testbed_rare_classes(plan->testbed, plan->spec.target);
    double sum = 0, classes = 0;
    for (size_t c = 0; c < plan->testbed->classes->n; c++)
        if (rare[c] && tallies[c].support)
            sum += tally_recall(tallies[c]), classes++;
    return classes > 0 ? sum / classes : NAN;
}

/* Without labels, the judge always answers the first class. */
static verdict_t judge(const trial_plan_t *plan, const examples_t *labeled)
{
    const targets_t *truth = plan->testbed->test.targets;
    g_autofree float *outputs = g_new0(float, truth->n * truth->width);
    if (labeled->rows->n)
        train_and_apply(plan, labeled, outputs);
    g_autofree uint32_t *predicted = g_new(uint32_t, truth->n);
    for (size_t i = 0; i < truth->n; i++)
        predicted[i] = outputs_best(outputs + i * truth->width, truth->width);
    g_autofree tally_t *tallies = metrics_tally(truth->classes, predicted, truth->n, truth->width);
    return (verdict_t){metrics_micro_f1(tallies, truth->width),
                       metrics_macro_f1(tallies, truth->width), rare_recall(plan, tallies)};
}

static const char *text_of(const void *texts, size_t row)
{
    return strings_get(texts, row);
}

/* Adds the batch of the given round, counted from 1, to the picks. */
static int pick(const trial_plan_t *plan, size_t round, const examples_t *labeled, trial_t *trial,
                err_t *err)
{
    const testbed_t *testbed = plan->testbed;
    size_t n = labeled->rows->n, wanted = labels_after(plan, round) - n;
    g_autofree bool *eligible = g_new(bool, testbed->pool->n);
    memset(eligible, true, testbed->pool->n);
    for (size_t i = 0; i < n; i++)
        eligible[trial->picks[i]] = false;

    round_spec_t spec = plan->spec;
    spec.classes = testbed->classes;
    spec.count = spec.depth = (int64_t)wanted;
    spec.seed = (int64_t)(rng_mix((uint64_t)spec.seed, round) >> 11);
    local_pool_t pool = {testbed->pool, eligible, text_of, testbed->train.texts};
    OWNED(ranking) *ranking = round_run(&spec, labeled, &pool, plan->learner, NULL, err);
    if (!ranking)
        return -1;
    if (ranking->n < wanted)
        return err_set(err, ERR_INPUT, "the pool ran out of distinct texts in round %zu", round);
    for (size_t i = 0; i < wanted; i++)
        trial->picks[n + i] = ranking->picks[i].row;
    if (ranking->fallback && trial->fallbacks++ == 0)
        trial->fallback = g_steal_pointer(&ranking->fallback);
    return 0;
}

trial_t *trial_run(const trial_plan_t *plan, err_t *err)
{
    OWNED(trial) *self = trial_new(plan);
    rng_t rng = rng_seeded(plan->seed, "initial labels");
    g_autofree uint32_t *order = rng_permutation(&rng, plan->testbed->pool->n);
    memcpy(self->picks, order, labels_after(plan, 0) * sizeof *order);
    OWNED(examples) *labeled = examples_from_pool(plan->testbed->pool, NULL, 0, NULL);
    for (size_t round = 0; round < self->n_verdicts; round++) {
        progress_report(plan->progress, "simulating", round, self->n_verdicts);
        label_picks(plan, self->picks, round, labeled);
        self->verdicts[round] = judge(plan, labeled);
        if (round + 1 < self->n_verdicts && pick(plan, round + 1, labeled, self, err) < 0)
            return NULL;
    }
    return g_steal_pointer(&self);
}

trial_t *trial_replay(const trial_plan_t *plan, const uint32_t *picks)
{
    trial_t *self = trial_new(plan);
    memcpy(self->picks, picks, self->n_picks * sizeof *picks);
    OWNED(examples) *labeled = examples_from_pool(plan->testbed->pool, NULL, 0, NULL);
    for (size_t round = 0; round < self->n_verdicts; round++) {
        label_picks(plan, picks, round, labeled);
        self->verdicts[round] = judge(plan, labeled);
    }
    return self;
}

void trial_pack(const trial_t *self, GByteArray *out)
{
    pack_array(out, self->picks, self->n_picks, sizeof *self->picks);
    pack_array(out, self->verdicts, self->n_verdicts, sizeof *self->verdicts);
    pack_u32(out, self->fallbacks);
    if (self->fallbacks)
        pack_string(out, self->fallback);
}

trial_t *trial_unpack(unpack_t *in, const trial_plan_t *plan)
{
    OWNED(trial) *self = g_new0(trial_t, 1);
    self->n_verdicts = (size_t)plan->protocol.rounds + 1;
    self->n_picks = labels_after(plan, self->n_verdicts - 1);
    self->picks = unpack_array(in, self->n_picks, sizeof *self->picks);
    self->verdicts = unpack_array(in, self->n_verdicts, sizeof *self->verdicts);
    self->fallbacks = unpack_u32(in);
    self->fallback = self->fallbacks ? unpack_string(in) : NULL;
    for (size_t i = 0; i < self->n_picks && !in->failed; i++)
        unpack_require(in, self->picks[i] < plan->testbed->pool->n);
    return in->failed ? NULL : g_steal_pointer(&self);
}
