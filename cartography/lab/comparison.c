#include "cartography/lab/comparison.h"

#include "cartography/learn/sgd.h"
#include "cartography/stats/describe.h"

#include <math.h>

static const interval_t UNKNOWN = {NAN, NAN, NAN};

static data_map_t *map_pool(const trial_plan_t *plan)
{
    const testbed_t *testbed = plan->testbed;
    size_t n = testbed->train.targets->n;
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

static size_t count_on_topic(const comparison_t *self, const uint32_t *rows, size_t n)
{
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        count += rows[i] < self->map->n;
    return count;
}

place_t comparison_place(const comparison_t *self, const uint32_t *rows, size_t n)
{
    size_t mapped = count_on_topic(self, rows, n);
    place_t mean = mapped ? (place_t){0} : (place_t){NAN, NAN, NAN};
    for (size_t i = 0; i < n; i++) {
        if (rows[i] >= self->map->n)
            continue;
        const map_point_t *point = &self->map->points[rows[i]];
        add_place(&mean, (place_t){point->confidence, point->variability, point->correctness},
                  mapped);
    }
    return mean;
}

static interval_t interval_of(const double *values, size_t n)
{
    return isnan(values[0]) ? UNKNOWN : stats_t_interval(values, n);
}

/* Fills in the curve, and each seed's area under it. */
static void trace_curve(const comparison_t *self, const trial_plan_t *plan, trial_t *const *trials,
                        standing_t *standing)
{
    size_t n_rare, seeds = self->n_seeds;
    g_autofree bool *rare = testbed_rare_rows(plan->testbed, plan->spec.target, &n_rare);
    g_autofree double *headline = g_new0(double, seeds), *f1 = g_new0(double, seeds);
    g_autofree double *found = g_new0(double, seeds);
    const double *measures = self->metric == MEASURE_HEADLINE   ? headline
                             : self->metric == MEASURE_MACRO_F1 ? f1
                                                                : found;
    for (size_t round = 0, before = 0; round < self->n_steps; round++) {
        step_t *step = &standing->curve[round];
        step->labels = protocol_labels(&plan->protocol, round, plan->testbed->pool->n);
        size_t added = step->labels - before;
        g_autofree uint32_t *batches = g_new(uint32_t, seeds * added + 1);
        for (size_t s = 0; s < seeds; s++) {
            headline[s] = trials[s]->verdicts[round].headline;
            f1[s] = trials[s]->verdicts[round].macro_f1;
            for (size_t i = 0; i < added; i++) {
                uint32_t row = batches[s * added + i] = trials[s]->picks[before + i];
                found[s] += rare[row] ? 1 / (double)n_rare : 0;
            }
            standing->areas[s] += measures[s] / (double)self->n_steps;
        }
        step->batch = comparison_place(self, batches, seeds * added);
        step->measure = interval_of(measures, seeds);
        step->headline = interval_of(headline, seeds);
        step->macro_f1 = interval_of(f1, seeds);
        step->rare_found = n_rare ? interval_of(found, seeds) : UNKNOWN;
        before = step->labels;
    }
}

/* Work saved over sampling (Cohen et al. 2006): in random order, one reads the recall's share. */
static void measure_reading(const comparison_t *self, const trial_plan_t *plan,
                            trial_t *const *trials, standing_t *standing)
{
    g_autofree double *read = g_new0(double, self->n_seeds);
    for (size_t s = 0; s < self->n_seeds; s++) {
        read[s] = (double)trial_reading(plan, trials[s]->picks, trials[s]->n_picks);
        standing->areas[s] = plan->protocol.recall - read[s] / (double)plan->testbed->pool->n;
    }
    standing->read = stats_t_interval(read, self->n_seeds);
}

static double measure_waste(const comparison_t *self, const trial_plan_t *plan,
                            trial_t *const *trials)
{
    size_t initial = (size_t)plan->protocol.initial, picks = 0, on_topic = 0;
    for (size_t s = 0; s < self->n_seeds; s++) {
        picks += trials[s]->n_picks - initial;
        on_topic += count_on_topic(self, trials[s]->picks + initial, trials[s]->n_picks - initial);
    }
    return self->map->n < plan->testbed->pool->n ? 1 - (double)on_topic / (double)picks : NAN;
}

static double *measure_overlaps(const comparison_t *self, const trial_plan_t *plan,
                                trial_t *const *trials, size_t strategy)
{
    size_t initial = (size_t)plan->protocol.initial;
    size_t end = protocol_labels(&plan->protocol, self->n_steps - 1, plan->testbed->pool->n);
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
        .curve = g_new0(step_t, self->n_steps),
        .areas = g_new0(double, self->n_seeds),
        .overlaps = measure_overlaps(self, plan, trials, strategy),
        .wasted = measure_waste(self, plan, own),
        .read = UNKNOWN,
        .paired = true,
        .gain = UNKNOWN,
        .p_value = NAN,
        .aso = NAN,
        .labels_saved = NAN,
    };
    trace_curve(self, plan, own, &standing);
    if (self->metric == MEASURE_READING_SAVED)
        measure_reading(self, plan, own, &standing);
    for (size_t s = 0; s < self->n_seeds; s++)
        standing.rare_recall +=
            own[s]->verdicts[self->n_steps - 1].rare_recall / (double)self->n_seeds;
    standing.area = stats_t_interval(standing.areas, self->n_seeds);
    return standing;
}

/* Where the curve first reaches `goal`, interpolated. */
static double labels_to_reach(const step_t *curve, size_t n, double goal)
{
    for (size_t i = 0; i < n; i++) {
        double now = curve[i].measure.estimate;
        if (now < goal)
            continue;
        if (i == 0)
            return (double)curve[0].labels;
        double excess = (now - goal) / (now - curve[i - 1].measure.estimate);
        return (double)curve[i].labels - excess * (double)(curve[i].labels - curve[i - 1].labels);
    }
    return NAN;
}

/* In any order. */
static bool start_alike(const trial_plan_t *plan, const trial_t *a, const trial_t *b)
{
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    for (int64_t i = 0; i < plan->protocol.initial; i++) {
        g_hash_table_add(rows, GUINT_TO_POINTER(a->picks[i]));
        g_hash_table_add(rows, GUINT_TO_POINTER(b->picks[i]));
    }
    return g_hash_table_size(rows) == plan->protocol.initial;
}

static void set_against_baseline(const comparison_t *self, const trial_plan_t *plan,
                                 trial_t *const *trials, size_t strategy)
{
    const standing_t *base = &self->standings[self->baseline];
    standing_t *standing = &self->standings[strategy];
    size_t seeds = self->n_seeds;
    g_autofree double *gains = g_new(double, seeds);
    for (size_t s = 0; s < seeds; s++) {
        gains[s] = standing->areas[s] - base->areas[s];
        standing->paired &=
            start_alike(plan, trials[strategy * seeds + s], trials[self->baseline * seeds + s]);
    }
    if (standing->paired) {
        standing->gain = stats_t_interval(gains, seeds);
        standing->p_value = stats_paired_test(standing->areas, base->areas, seeds);
    } else {
        standing->p_value = stats_welch_test(standing->areas, base->areas, seeds, &standing->gain);
    }

    rng_t rng = rng_seeded(0, "almost stochastic order");
    double confidence = 1 - 0.05 / (double)(self->n_strategies - 1);
    standing->aso = stats_aso(standing->areas, seeds, base->areas, seeds, confidence, &rng);

    /* A baseline that has leveled off gets there early too, and that is no saving. */
    double goal = base->curve[self->n_steps - 1].measure.estimate;
    standing->labels_saved = labels_to_reach(base->curve, self->n_steps, goal) -
                             labels_to_reach(standing->curve, self->n_steps, goal);
    if (self->metric == MEASURE_READING_SAVED)
        standing->labels_saved = base->read.estimate - standing->read.estimate;
}

comparison_t *comparison_new(const trial_plan_t *plan, trial_t *const *trials, size_t n_strategies,
                             size_t n_seeds, size_t baseline)
{
    comparison_t *self = g_new(comparison_t, 1);
    *self = (comparison_t){
        .n_strategies = n_strategies,
        .n_seeds = n_seeds,
        .n_steps = trials[0]->n_verdicts,
        .baseline = baseline,
        .metric = protocol_metric(&plan->protocol),
        .standings = g_new0(standing_t, n_strategies),
        .map = map_pool(plan),
    };
    for (size_t i = 0; i < n_strategies; i++)
        self->standings[i] = summarize(self, plan, trials, i);

    g_autofree double *p_values = g_new(double, n_strategies);
    for (size_t i = 0; i < n_strategies; i++) {
        if (i != baseline)
            set_against_baseline(self, plan, trials, i);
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
