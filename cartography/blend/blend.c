#include "cartography/blend/blend.h"

#include "cartography/base/parallel.h"
#include "cartography/base/rng.h"
#include "cartography/blend/shares.h"
#include "cartography/blend/trust.h"
#include "cartography/learn/task.h"
#include "cartography/names/names.h"

#include <math.h>

enum {
    ENOUGH_TESTED = 2500, /* labels to weigh by, after which no further fold is trained */
};

typedef enum {
    MARGINS,
    NAMES,
    SHIFT, /* of classes without a name or, with several labels, of all */
    N_TEACHERS,
    CENTROIDS = N_TEACHERS,
    TERM_ODDS,
    SIZES,
    N_EXPERTS
} role_t;

/* One training without a fold. The last has all labels. */
typedef struct {
    size_t first, n; /* its held-out rows among `tested` */
    expert_t *experts[N_EXPERTS];
} run_t;

typedef struct {
    const blend_plan_t *plan;
    material_t *material;
    names_t *names; /* or NULL */
    expert_t *of_names, *shift;
    size_t n_folds, n_tested;
    run_t *runs;
    uint32_t *tested; /* rows, fold after fold */
    float *logits;    /* N_EXPERTS x n_tested x width */
    float weights[N_EXPERTS];
} work_t;

static bool is_held_out(const work_t *self, size_t run, size_t row)
{
    return run < self->n_folds && self->plan->folds[row] == run;
}

static void plan_runs(work_t *self)
{
    const blend_plan_t *plan = self->plan;
    size_t n = plan->labeled->rows->n;
    self->tested = g_new(uint32_t, n + 1);
    self->runs = g_new0(run_t, plan->n_folds + 1);
    for (; self->n_folds < plan->n_folds && self->n_tested < ENOUGH_TESTED; self->n_folds++) {
        run_t *run = &self->runs[self->n_folds];
        run->first = self->n_tested;
        for (uint32_t i = 0; i < n; i++)
            if (plan->folds[i] == self->n_folds)
                self->tested[self->n_tested++] = i;
        run->n = self->n_tested - run->first;
    }
    self->logits = g_new0(float, N_EXPERTS * self->n_tested * self->material->targets->width + 1);
}

static void read_names(work_t *self)
{
    const material_t *material = self->material;
    self->of_names = expert_new(material, false);
    self->shift = expert_new(material, false);
    if (self->plan->names) {
        self->names = names_new(material->targets->task, self->plan->names, material->dense,
                                material->origin);
        centroids_add(self->of_names->dense, 1, self->names->model);
    }
    for (size_t c = 0; c < material->targets->width; c++)
        self->shift->dense->offsets[c] =
            task_type(material->targets->task)->several || (self->names && !self->names->named[c]);
}

static float *logits_of(const work_t *self, role_t role)
{
    return self->logits + role * self->n_tested * self->material->targets->width;
}

static void test_experts(const work_t *self, const run_t *run, role_t from, role_t to)
{
    size_t width = self->material->targets->width;
    g_autofree float *out = g_new(float, kernel_stride((uint32_t)width));
    for (role_t role = from; role < to; role++) {
        for (size_t k = run->first; k < run->first + run->n; k++) {
            expert_apply(run->experts[role], self->material, self->tested[k], out);
            memcpy(logits_of(self, role) + k * width, out, width * sizeof *out);
        }
    }
}

static void train_teachers(void *context, size_t index, unsigned lane G_GNUC_UNUSED)
{
    const work_t *self = context;
    run_t *run = &self->runs[index];
    size_t n = 0, n_labeled = self->material->targets->n;
    g_autofree uint32_t *which = g_new(uint32_t, n_labeled + 1);
    for (uint32_t i = 0; i < n_labeled; i++)
        if (!is_held_out(self, index, i))
            which[n++] = i;
    run->experts[MARGINS] = expert_margins(self->material, which, n, self->plan->seed);
    run->experts[NAMES] = self->of_names;
    run->experts[SHIFT] = self->shift;
    test_experts(self, run, MARGINS, N_TEACHERS);
}

static expert_t *sum_experts(const work_t *self, const run_t *run, role_t n)
{
    expert_t *sum = expert_new(self->material, true);
    for (role_t role = 0; role < n; role++)
        expert_add(sum, self->material, self->weights[role], run->experts[role]);
    return sum;
}

/* Whether a held-out row stands for the texts of the pool, or for those beyond it. */
static bool plays_pool(const work_t *self, size_t row)
{
    const material_t *material = self->material;
    rng_t rng = rng_seeded(self->plan->labeled->fingerprints[row], "beyond the pool");
    return rng_uniform(&rng) < (1 - self->plan->beyond_pool) * material->sampled;
}

static part_t *cast_rows(const work_t *self, size_t index)
{
    part_t *parts = g_new(part_t, self->material->n + 1);
    for (size_t i = 0; i < self->material->n; i++)
        parts[i] = i >= self->material->targets->n ? PART_GUESSED
                   : !is_held_out(self, index, i)  ? PART_LABELED
                   : plays_pool(self, i)           ? PART_GUESSED
                                                   : PART_ABSENT;
    return parts;
}

static void clear_run(run_t *run)
{
    for (role_t role = 0; role < N_EXPERTS; role++)
        if (role != NAMES && role != SHIFT)
            expert_destroy(&run->experts[role]);
}

static void train_students(void *context, size_t index, unsigned lane G_GNUC_UNUSED)
{
    const work_t *self = context;
    const material_t *material = self->material;
    run_t *run = &self->runs[index];
    const dense_t *anchors = self->names ? self->names->anchors : NULL;
    OWNED(expert) *teacher = sum_experts(self, run, N_TEACHERS);
    g_autofree part_t *parts = cast_rows(self, index);
    OWNED(dense) *shares = shares_guess(material, parts, teacher, anchors);
    expert_destroy(&teacher);
    OWNED(centroids) *centroids =
        centroids_fit(material->targets->task, material->dense, shares, anchors);
    run->experts[CENTROIDS] = expert_new(material, false);
    centroids_add(run->experts[CENTROIDS]->dense, 1, centroids);
    run->experts[TERM_ODDS] = expert_term_odds(material, shares);
    run->experts[SIZES] = expert_sizes(material, parts, shares);
    test_experts(self, run, N_TEACHERS, N_EXPERTS);
    if (index < self->n_folds)
        clear_run(run);
}

/* Sets the weights of the first n experts, and writes their sum for the tested rows. */
static void weigh(work_t *self, role_t n, blend_t *result)
{
    bool all = n == N_EXPERTS;
    witness_t witnesses[N_EXPERTS] = {
        [MARGINS] = {.usual = all ? 1.5 : 2, .spread = 1},
        [NAMES] = {.usual = all ? 0.2 : 0.4, .spread = 0.2},
        [SHIFT] = {.usual = 0, .spread = 2, .any_sign = true},
        [CENTROIDS] = {.usual = 0.1, .spread = 0.1},
        /* The vaguer the guesses, the smaller the odds, which may still point the right way. */
        [TERM_ODDS] = {.usual = 0.05, .spread = 1},
        [SIZES] = {.usual = 0.3, .spread = 0.5},
    };
    for (role_t role = 0; role < n; role++)
        witnesses[role].logits = logits_of(self, role);
    trust_weigh(result->tested, witnesses, n, self->weights);
    trust_sum(witnesses, n, self->weights, 0, self->n_tested * result->tested->width,
              result->held_out);
}

static void mute_row(float *weights, const bool *known, uint32_t width, float share)
{
    float mean = 0;
    for (size_t c = 0; c < width; c++)
        mean += known[c] ? weights[c] * share : 0;
    for (size_t c = 0; c < width; c++)
        weights[c] = known[c] ? weights[c] : mean;
}

/* A class with neither an example nor a name never wins, but keeps some probability: its logit is
 * just below the mean of the others or, with several labels, that of a class too rare to be seen.
 */
static void mute_unknown(linear_t *model, const targets_t *targets, const names_t *names)
{
    bool several = task_type(targets->task)->several;
    g_autofree float *counts = g_new0(float, model->width);
    for (size_t i = 0; i < targets->n; i++)
        targets_add_to(targets, i, 1, counts);
    g_autofree bool *known = g_new(bool, model->width);
    uint32_t n_known = 0;
    for (size_t c = 0; c < model->width; c++)
        n_known += known[c] = counts[c] > 0 || (names && names->named[c]);
    if (n_known == model->width)
        return;
    float share = several ? 0 : 1 / (float)MAX(n_known, 1);
    for (size_t slot = 0; slot < model->n_slots; slot++)
        mute_row(model->sparse_weights + slot * model->stride, known, model->width, share);
    for (size_t j = 0; j < model->dense_dim; j++)
        mute_row(model->dense_weights + j * model->stride, known, model->width, share);
    mute_row(model->bias, known, model->width, share);
    for (size_t c = 0; c < model->width; c++)
        model->bias[c] -= known[c] ? 0 : several ? logf((float)targets->n + 2) : 0.1f;
}

blend_t *blend_train(const blend_plan_t *plan)
{
    const targets_t *targets = plan->labeled->targets;
    OWNED(material) *material = material_new(plan->labeled, plan->pool, BLEND_POOL_ROWS);
    work_t work = {.plan = plan, .material = material};
    plan_runs(&work);
    blend_t *self = g_new(blend_t, 1);
    *self = (blend_t){.tested = targets_select(targets, work.tested, work.n_tested),
                      .held_out = g_new(float, work.n_tested * targets->width + 1)};

    read_names(&work);
    parallel_for(work.n_folds + 1, train_teachers, &work);
    weigh(&work, N_TEACHERS, self);
    parallel_for(work.n_folds + 1, train_students, &work);
    weigh(&work, N_EXPERTS, self);

    run_t *whole = &work.runs[work.n_folds];
    work.weights[SIZES] -= plan->balanced;
    OWNED(expert) *sum = sum_experts(&work, whole, N_EXPERTS);
    clear_run(whole);
    self->model = expert_to_linear(sum, material, plan->labeled->rows->sparse_dim);
    mute_unknown(self->model, targets, work.names);

    names_destroy(&work.names);
    expert_destroy(&work.of_names);
    expert_destroy(&work.shift);
    g_free(work.runs);
    self->rows = work.tested;
    g_free(work.logits);
    return self;
}

void blend_destroy(blend_t **self_p)
{
    g_autofree blend_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    linear_destroy(&self->model);
    targets_destroy(&self->tested);
    g_free(self->held_out);
    g_free(self->rows);
}
