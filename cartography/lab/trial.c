#include "cartography/lab/trial.h"

#include "cartography/base/rng.h"
#include "cartography/lab/annotator.h"
#include "cartography/model/predictor.h"

#include <math.h>

static size_t labels_after(const trial_plan_t *plan, size_t round)
{
    return protocol_labels(&plan->protocol, round, plan->testbed->pool->n);
}

static bool reads_on(const trial_plan_t *plan)
{
    return protocol_metric(&plan->protocol) == MEASURE_READING_SAVED;
}

size_t trial_reading(const trial_plan_t *plan, const uint32_t *picks, size_t n)
{
    size_t n_rare, found = 0;
    g_autofree bool *rare = testbed_rare_rows(plan->testbed, plan->spec.target, &n_rare);
    size_t wanted = (size_t)ceil(plan->protocol.recall * (double)n_rare - 1e-9);
    for (size_t i = 0; i < n; i++)
        if ((found += rare[picks[i]]) >= wanted)
            return i + 1;
    return n + 1;
}

size_t trial_length(const trial_plan_t *plan, const uint32_t *picks, size_t n)
{
    size_t planned = labels_after(plan, (size_t)plan->protocol.rounds);
    size_t read = reads_on(plan) ? trial_reading(plan, picks, n) : 0;
    return MAX(planned, read);
}

static trial_t *trial_new(const trial_plan_t *plan)
{
    trial_t *self = g_new0(trial_t, 1);
    self->n_verdicts = (size_t)plan->protocol.rounds + 1;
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

static annotator_t *hire(const trial_plan_t *plan)
{
    return annotator_new(plan->testbed, &plan->protocol, plan->seed,
                         plan->learner && plan->learner->reads_texts);
}

/* All of the pool where the classes have names, which it helps to place. Otherwise NULL. */
static examples_t *pool_for_names(const testbed_t *testbed)
{
    return testbed->names ? examples_from_pool(testbed->pool, NULL, testbed->pool->n, NULL) : NULL;
}

/* With names, one model is both the judge and the round's, as it would be in a project. */
static int learn_from_names(const trial_plan_t *plan, const examples_t *pool,
                            const examples_t *labeled, predictor_t **predictor, round_spec_t *spec,
                            err_t *err)
{
    if (!pool)
        return 0;
    training_t training = {.balanced = spec->balanced,
                           .seed = plan->seed,
                           .names = plan->testbed->names,
                           .pool = pool,
                           .beyond_pool = 1};
    if (!(*predictor = predictor_train(&training, labeled, NULL, err)))
        return -1;
    spec->model = predictor_linear(*predictor);
    return 0;
}

static const char *text_of(const void *texts, size_t row)
{
    return strings_get(texts, row);
}

/* Adds the batch of the given round, counted from 1, to the picks. */
static int pick(const trial_plan_t *plan, round_spec_t spec, size_t round,
                const annotator_t *annotator, trial_t *trial, err_t *err)
{
    const testbed_t *testbed = plan->testbed;
    size_t wanted = labels_after(plan, round) - trial->n_picks;
    g_autofree bool *eligible = g_new(bool, testbed->pool->n);
    memset(eligible, true, testbed->pool->n);
    for (size_t i = 0; i < trial->n_picks; i++)
        eligible[trial->picks[i]] = false;

    spec.classes = testbed->classes;
    spec.skipped = annotator->skipped;
    spec.count = spec.depth = (int64_t)wanted;
    spec.seed = (int64_t)(rng_mix((uint64_t)spec.seed, round) >> 11);
    local_pool_t pool = {testbed->pool, eligible, text_of, testbed->train.texts};
    OWNED(ranking) *ranking = round_run(&spec, annotator->labeled, &pool, plan->learner, NULL, err);
    if (!ranking)
        return -1;
    if (ranking->n < wanted)
        return err_set(err, ERR_INPUT, "the pool ran out of distinct texts in round %zu", round);
    trial->picks = g_renew(uint32_t, trial->picks, trial->n_picks + wanted);
    for (size_t i = 0; i < wanted; i++)
        trial->picks[trial->n_picks++] = ranking->picks[i].row;
    if (ranking->fallback && round < trial->n_verdicts && trial->fallbacks++ == 0)
        trial->fallback = g_steal_pointer(&ranking->fallback);
    return 0;
}

trial_t *trial_run(const trial_plan_t *plan, err_t *err)
{
    OWNED(trial) *self = trial_new(plan);
    OWNED(annotator) *annotator = hire(plan);
    OWNED(examples) *pool = pool_for_names(plan->testbed);
    self->picks = annotator_choose_start(annotator);
    self->n_picks = labels_after(plan, 0);
    for (size_t round = 0;; round++) {
        progress_report(plan->progress, "simulating", MIN(round, self->n_verdicts),
                        self->n_verdicts);
        annotator_catch_up(annotator, self->picks, self->n_picks);
        round_spec_t spec = plan->spec;
        OWNED(predictor) *named = NULL;
        if (learn_from_names(plan, pool, annotator->labeled, &named, &spec, err) < 0)
            return NULL;
        if (round < self->n_verdicts)
            self->verdicts[round] =
                judge_labels(plan->testbed, &plan->protocol, &spec, annotator->labeled);
        size_t length = trial_length(plan, self->picks, self->n_picks);
        if (length <= self->n_picks) {
            self->n_picks = length;
            return g_steal_pointer(&self);
        }
        if (pick(plan, spec, round + 1, annotator, self, err) < 0)
            return NULL;
    }
}

trial_t *trial_replay(const trial_plan_t *plan, const uint32_t *picks, size_t n, err_t *err)
{
    OWNED(trial) *self = trial_new(plan);
    self->picks = g_memdup2(picks, n * sizeof *picks);
    self->n_picks = n;
    OWNED(annotator) *annotator = hire(plan);
    OWNED(examples) *pool = pool_for_names(plan->testbed);
    for (size_t round = 0; round < self->n_verdicts; round++) {
        annotator_catch_up(annotator, picks, labels_after(plan, round));
        round_spec_t spec = plan->spec;
        OWNED(predictor) *named = NULL;
        if (learn_from_names(plan, pool, annotator->labeled, &named, &spec, err) < 0)
            return NULL;
        self->verdicts[round] =
            judge_labels(plan->testbed, &plan->protocol, &spec, annotator->labeled);
    }
    return g_steal_pointer(&self);
}

void trial_pack(const trial_t *self, const trial_plan_t *plan, GByteArray *out)
{
    if (reads_on(plan))
        pack_u32(out, (uint32_t)self->n_picks);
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
    self->n_picks = reads_on(plan) ? unpack_u32(in) : labels_after(plan, self->n_verdicts - 1);
    self->picks = unpack_array(in, self->n_picks, sizeof *self->picks);
    self->verdicts = unpack_array(in, self->n_verdicts, sizeof *self->verdicts);
    self->fallbacks = unpack_u32(in);
    self->fallback = self->fallbacks ? unpack_string(in) : NULL;
    for (size_t i = 0; i < self->n_picks && !in->failed; i++)
        unpack_require(in, self->picks[i] < plan->testbed->pool->n);
    if (!in->failed)
        unpack_require(in, trial_length(plan, self->picks, self->n_picks) == self->n_picks);
    return in->failed ? NULL : g_steal_pointer(&self);
}
