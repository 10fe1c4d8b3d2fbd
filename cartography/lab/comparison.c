#include "cartography/lab/comparison.h"

#include "cartography/learn/sgd.h"
#include "cartography/stats/describe.h"

#include <math.h>

static const interval_t UNKNOWN = {NAN, NAN, NAN};

static data_map_t *map_pool(const trial_plan_t *plan)
{
    const testbed_t *testbed = plan->testbed;
    size_t n = testbed->pool->n;
    OWNED(examples) *all = examples_from_pool(testbed->pool, NULL, n, NULL);
    examples_t labeled = {all->rows, all->fingerprints, testbed->train.targets};
    lesson_t lesson = {&labeled, .epochs = (uint32_t)plan->spec.epochs, .seed = plan->seed};
    OWNED(outcome) *outcome = sgd_teach(&lesson);
    return data_map_new(labeled.targets, outcome->train_outputs, lesson.epochs,
                        &plan->spec.regions);
}

static void add_place(place_t *sum, place_t place, size_t of)
{
    sum->confidence += place.confidence / (double)of;
    sum->variability += place.variability / (double)of;
    sum->correctness += place.correctness / (double)of;
}

place_t comparison_place(const comparison_t *self, const uint32_t *rows, size_t n)
{
    place_t mean = n ? (place_t){0} : (place_t){NAN, NAN, NAN};
    for (size_t i = 0; i < n; i++) {
        const map_point_t *point = &self->map->points[rows[i]];
        add_place(&mean, (place_t){point->confidence, point->variability, point->correctness}, n);
    }
    return mean;
}

/* How many of the n rows at `rows`, or of the first n, are of a rare class. */
static double count_rare(const targets_t *truth, const bool *rare, const uint32_t *rows, size_t n)
{
    double count = 0;
    for (size_t i = 0; i < n; i++)
        count += rare[truth->classes[rows ? rows[i] : i]];
    return count;
}

static step_t *trace_curve(const comparison_t *self, const trial_plan_t *plan,
                           trial_t *const *trials)
{
    const targets_t *truth = plan->testbed->train.targets;
    g_autofree bool *rare = testbed_rare_classes(plan->testbed, plan->spec.target);
    double all_rare = count_rare(truth, rare, NULL, truth->n);
    size_t seeds = self->n_seeds;
    g_autofree double *accuracy = g_new(double, seeds), *f1 = g_new(double, seeds);
    g_autofree double *found = g_new0(double, seeds);
    step_t *curve = g_new0(step_t, self->n_steps);
    for (size_t round = 0; round < self->n_steps; round++) {
        step_t *step = &curve[round];
        step->labels = protocol_labels(&plan->protocol, round, truth->n);
        size_t before = round ? curve[round - 1].labels : 0, added = step->labels - before;
        for (size_t s = 0; s < seeds; s++) {
            const uint32_t *batch = trials[s]->picks + before;
            accuracy[s] = trials[s]->verdicts[round].accuracy;
            f1[s] = trials[s]->verdicts[round].macro_f1;
            found[s] += count_rare(truth, rare, batch, added) / fmax(1, all_rare);
            add_place(&step->batch, comparison_place(self, batch, added), seeds);
        }
        step->accuracy = stats_t_interval(accuracy, seeds);
        step->macro_f1 = stats_t_interval(f1, seeds);
        step->rare_found = all_rare > 0 ? stats_t_interval(found, seeds) : UNKNOWN;
    }
    return curve;
}

static double *measure_overlaps(const comparison_t *self, const trial_plan_t *plan,
                                trial_t *const *trials, size_t strategy)
{
    size_t initial = (size_t)plan->protocol.initial, end = trials[0]->n_picks;
    double *overlaps = g_new0(double, self->n_strategies);
    for (size_t s = 0; s < self->n_seeds; s++) {
        g_autofree bool *picked = g_new0(bool, plan->testbed->pool->n);
        for (size_t i = initial; i < end; i++)
            picked[trials[strategy * self->n_seeds + s]->picks[i]] = true;
        for (size_t other = 0; other < self->n_strategies; other++)
            for (size_t i = initial; i < end; i++)
                overlaps[other] += picked[trials[other * self->n_seeds + s]->picks[i]];
    }
    for (size_t other = 0; other < self->n_strategies; other++)
        overlaps[other] /= (double)((end - initial) * self->n_seeds);
    return overlaps;
}

static standing_t summarize(const comparison_t *self, const trial_plan_t *plan,
                            trial_t *const *trials, size_t strategy)
{
    trial_t *const *own = trials + strategy * self->n_seeds;
    standing_t standing = {
        .curve = trace_curve(self, plan, own),
        .areas = g_new0(double, self->n_seeds),
        .overlaps = measure_overlaps(self, plan, trials, strategy),
        .gain = UNKNOWN,
        .p_value = NAN,
        .aso = NAN,
        .labels_saved = NAN,
    };
    for (size_t s = 0; s < self->n_seeds; s++) {
        for (size_t round = 0; round < self->n_steps; round++)
            standing.areas[s] += own[s]->verdicts[round].accuracy / (double)self->n_steps;
        standing.rare_recall +=
            own[s]->verdicts[self->n_steps - 1].rare_recall / (double)self->n_seeds;
    }
    standing.area = stats_t_interval(standing.areas, self->n_seeds);
    return standing;
}

/* Where the curve first reaches `goal`, interpolated. */
static double labels_to_reach(const step_t *curve, size_t n, double goal)
{
    for (size_t i = 0; i < n; i++) {
        double now = curve[i].accuracy.estimate;
        if (now < goal)
            continue;
        if (i == 0)
            return (double)curve[0].labels;
        double excess = (now - goal) / (now - curve[i - 1].accuracy.estimate);
        return (double)curve[i].labels - excess * (double)(curve[i].labels - curve[i - 1].labels);
    }
    return NAN;
}

static void set_against_baseline(const comparison_t *self, standing_t *standing)
{
    const standing_t *base = &self->standings[self->baseline];
    size_t seeds = self->n_seeds;
    g_autofree double *gains = g_new(double, seeds);
    for (size_t s = 0; s < seeds; s++)
        gains[s] = standing->areas[s] - base->areas[s];
    standing->gain = stats_t_interval(gains, seeds);
    standing->p_value = stats_paired_test(standing->areas, base->areas, seeds);

    rng_t rng = rng_seeded(0, "almost stochastic order");
    double confidence = 1 - 0.05 / (double)(self->n_strategies - 1);
    standing->aso = stats_aso(standing->areas, seeds, base->areas, seeds, confidence, &rng);

    /* A baseline that has leveled off gets there early too, and that is no saving. */
    double goal = base->curve[self->n_steps - 1].accuracy.estimate;
    standing->labels_saved = labels_to_reach(base->curve, self->n_steps, goal) -
                             labels_to_reach(standing->curve, self->n_steps, goal);
}

comparison_t *comparison_new(const trial_plan_t *plan, trial_t *const *trials, size_t n_strategies,
                             size_t n_seeds, size_t baseline)
{
    comparison_t *self = g_new(comparison_t, 1);
    *self = (comparison_t){
        n_strategies,  n_seeds, trials[0]->n_verdicts, baseline, g_new0(standing_t, n_strategies),
        map_pool(plan)};
    for (size_t i = 0; i < n_strategies; i++)
        self->standings[i] = summarize(self, plan, trials, i);

    g_autofree double *p_values = g_new(double, n_strategies);
    for (size_t i = 0; i < n_strategies; i++) {
        if (i != baseline)
            set_against_baseline(self, &self->standings[i]);
        p_values[i] = self->standings[i].p_value;
    }
    stats_holm(p_values, n_strategies);
    for (size_t i = 0; i < n_strategies; i++)
        self->standings[i].p_value = p_values[i];
    return self;
}

void comparison_destroy(comparison_t **self_p)
{
    g_autofree comparison_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    for (size_t i = 0; i < self->n_strategies; i++) {
        g_free(self->standings[i].curve);
        g_free(self->standings[i].areas);
        g_free(self->standings[i].overlaps);
    }
    g_free(self->standings);
    data_map_destroy(&self->map);
}
