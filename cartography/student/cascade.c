#include "cartography/student/cascade.h"

#include "cartography/base/parallel.h"
#include "cartography/base/rng.h"
#include "cartography/features/fingerprint_set.h"
#include "cartography/geometry/similarity.h"
#include "cartography/learn/outputs.h"
#include "cartography/learn/scorer.h"
#include "cartography/round/best.h"
#include "cartography/student/student.h"

#include <math.h>
#include <string.h>

enum {
    BUDGET_PER_ROOT = 30,
    SAMPLE_PART = 4, /* of the budget; the rest goes to the waves */
    WAVES = 4,
    CHECKED = 200,
    DRAW_SEED = 2, /* the scout's, whose sample `cartal sample` may have embedded already */
};

struct cascade {
    const pool_t *pool;
    teacher_t teacher;
    bool *is_open;     /* the first row of each text that the teacher has not read */
    GHashTable *asked; /* a fingerprint of the pool to its place among the answers, plus one */
    rows_t *rows;      /* of those */
    GArray *answers;   /* of float, `width` for each */
    linear_t *student; /* NULL before the first answers */
    scorer_t *scorer;
    float sharpness; /* multiplies its logits, which the regression has shrunk */
    cascade_account_t account;
};

size_t cascade_budget(size_t n)
{
    size_t budget = (size_t)(BUDGET_PER_ROOT * sqrt((double)n));
    return 2 * budget > n ? n : budget;
}

void cascade_destroy(cascade_t **self_p)
{
    g_autofree cascade_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->is_open);
    g_hash_table_unref(self->asked);
    rows_destroy(&self->rows);
    g_array_unref(self->answers);
    scorer_destroy(&self->scorer);
    linear_destroy(&self->student);
}

typedef struct {
    const cascade_t *cascade;
    bool by_doubt;
    best_t *lanes;
} search_t;

static void search_shard(void *context, size_t s, unsigned lane)
{
    const search_t *search = context;
    const cascade_t *self = search->cascade;
    const features_t *shard = self->pool->shards[s];
    g_autofree float *margins = g_new0(float, shard->n + 1);
    if (search->by_doubt) {
        g_autofree float *outputs = g_new(float, shard->n * self->teacher.width + 1);
        scorer_apply(self->scorer, shard, outputs);
        outputs_margins(self->teacher.task, outputs, shard->n, self->teacher.width, margins);
    }
    for (size_t i = 0, row = self->pool->first_rows[s]; i < shard->n; i++, row++) {
        if (!self->is_open[row])
            continue;
        bool is_blank = features_blank(shard, self->pool->space, i);
        candidate_t candidate = {.fingerprint = shard->fingerprints[i],
                                 .draw = rng_mix(DRAW_SEED, shard->fingerprints[i]),
                                 .key = is_blank ? 0 : margins[i],
                                 .row = (uint32_t)row};
        best_offer(&search->lanes[lane], &candidate, 1);
    }
}

/* Up to *n open rows: those that the student doubts most, or random ones. Caller frees. */
static uint32_t *choose(const cascade_t *self, bool by_doubt, size_t *n)
{
    unsigned n_lanes = parallel_threads();
    g_autofree best_t *lanes = g_new(best_t, n_lanes);
    for (unsigned lane = 0; lane < n_lanes; lane++)
        lanes[lane] = best_start(*n);
    parallel_for(self->pool->n_shards, search_shard, &(search_t){self, by_doubt, lanes});
    best_t all = best_start(*n);
    for (unsigned lane = 0; lane < n_lanes; lane++) {
        g_autofree candidate_t *part = best_finish(&lanes[lane], n);
        best_offer(&all, part, *n);
    }
    g_autofree candidate_t *best = best_finish(&all, n);
    uint32_t *rows = g_new(uint32_t, *n + 1);
    for (size_t i = 0; i < *n; i++)
        rows[i] = best[i].row;
    return rows;
}

static int ask(cascade_t *self, bool by_doubt, size_t n, err_t *err)
{
    const pool_t *pool = self->pool;
    g_autofree uint32_t *rows = choose(self, by_doubt, &n);
    g_autofree float *outputs = self->teacher.ask(self->teacher.context, rows, n, err);
    if (!outputs)
        return -1;
    g_array_append_vals(self->answers, outputs, (unsigned)(n * self->teacher.width));
    for (size_t i = 0; i < n; i++) {
        size_t s = pool_shard_of(pool, rows[i]);
        self->is_open[rows[i]] = false;
        g_hash_table_insert(self->asked,
                            &pool->shards[s]->fingerprints[rows[i] - pool->first_rows[s]],
                            GSIZE_TO_POINTER(++self->account.n_asked));
    }
    OWNED(rows) *features = pool_rows(pool, rows, n);
    rows_append(self->rows, features);
    return 0;
}

static const float *answer(const cascade_t *self, size_t place)
{
    return &g_array_index(self->answers, float, place * self->teacher.width);
}

static void learn(cascade_t *self)
{
    scorer_destroy(&self->scorer);
    linear_destroy(&self->student);
    self->student = student_train(self->rows, answer(self, 0), self->teacher.width);
    self->scorer = scorer_new(self->student, self->pool->space);
}

/* Writes the label as item `to`, and returns its confidence. `chances` gets the activated outputs.
 */
static float decide(const float *outputs, float sharpness, float *chances, targets_t *labels,
                    size_t to)
{
    const task_type_t *type = task_type(labels->task);
    for (size_t c = 0; c < labels->width; c++)
        chances[c] = sharpness * outputs[c];
    type->activate(chances, labels->width, chances);
    return type->decide(chances, labels, to);
}

/* `own` and `true_outputs` are the student's and the teacher's, for n texts that it has not learned
 * from. The student becomes as sure of its labels, on average, as the teacher is of those labels.
 */
static void check_classes(cascade_t *self, const float *own, const float *true_outputs, size_t n)
{
    uint32_t width = self->teacher.width;
    OWNED(targets) *labels = targets_new(self->teacher.task, 2, width);
    g_autofree float *chances = g_new(float, width);
    double n_same = 0, wanted = 0;
    for (size_t i = 0; i < n; i++) {
        decide(own + i * width, 1, chances, labels, 0);
        float confidence = decide(true_outputs + i * width, 1, chances, labels, 1);
        bool is_same = targets_equal(labels, 0, labels, 1);
        n_same += is_same;
        wanted += labels->classes ? chances[labels->classes[0]]
                  : is_same       ? confidence
                                  : 1 - confidence;
    }
    self->account.fidelity = n_same / (double)n;
    float low = 0.5f, high = 2;
    while (high - low > 0.01f) {
        self->sharpness = (low + high) / 2;
        double sum = 0;
        for (size_t i = 0; i < n; i++)
            sum += decide(own + i * width, self->sharpness, chances, labels, 0);
        *(sum < wanted ? &low : &high) = self->sharpness;
    }
}

static int check(cascade_t *self, err_t *err)
{
    size_t first = self->rows->n, width = self->teacher.width;
    if (ask(self, false, CHECKED, err) < 0)
        return -1;
    OWNED(rows) *unseen = space_rows(self->pool->space);
    for (size_t i = first; i < self->rows->n; i++)
        rows_add(unseen, rows_get(self->rows, i));
    g_autofree float *own = g_new(float, unseen->n *width + 1);
    linear_apply(self->student, unseen, own);
    if (task_type(self->teacher.task)->has_classes) {
        check_classes(self, own, answer(self, first), unseen->n);
        return 0;
    }
    double squares = 0;
    for (size_t i = 0; i < unseen->n; i++)
        squares += pow(own[i] - *answer(self, first + i), 2);
    self->account.fidelity = sqrt(squares / (double)unseen->n);
    return 0;
}

static int teach(cascade_t *self, size_t budget, err_t *err)
{
    /* A score shows no doubt. */
    size_t waves = task_type(self->teacher.task)->has_classes ? WAVES : 0;
    budget -= CHECKED;
    size_t n_sample = waves ? budget / SAMPLE_PART : budget;
    for (size_t wave = 0; wave <= waves; wave++) {
        if (ask(self, wave > 0, wave ? (budget - n_sample) / waves : n_sample, err) < 0)
            return -1;
        learn(self);
    }
    return check(self, err);
}

cascade_t *cascade_new(const pool_t *pool, const teacher_t *teacher, err_t *err)
{
    OWNED(cascade) *self = g_new(cascade_t, 1);
    *self = (cascade_t){.pool = pool,
                        .teacher = *teacher,
                        .is_open = g_new0(bool, pool->n + 1),
                        .asked = g_hash_table_new(g_int64_hash, g_int64_equal),
                        .rows = space_rows(pool->space),
                        .answers = g_array_new(FALSE, FALSE, sizeof(float)),
                        .sharpness = 1,
                        .account.fidelity = NAN};
    OWNED(fingerprint_set) *seen = fingerprint_set_new(pool->n);
    for (size_t s = 0; s < pool->n_shards; s++)
        fingerprint_set_add(seen, pool->shards[s]->fingerprints, pool->shards[s]->n, NULL,
                            self->is_open + pool->first_rows[s]);
    for (size_t row = 0; row < pool->n; row++)
        self->account.n_different += self->is_open[row];
    size_t n = self->account.n_different, budget = cascade_budget(n);
    int status = budget < n ? teach(self, budget, err) : ask(self, false, n, err);
    return status < 0 ? NULL : g_steal_pointer(&self);
}

float *cascade_outputs(const cascade_t *self, size_t shard)
{
    const features_t *features = self->pool->shards[shard];
    size_t width = self->teacher.width;
    float *outputs = g_new0(float, features->n *width + 1);
    if (self->scorer)
        scorer_apply(self->scorer, features, outputs);
    for (size_t k = 0; self->scorer && k < features->n * width; k++)
        outputs[k] *= self->sharpness;
    for (size_t i = 0; i < features->n; i++) {
        size_t place =
            GPOINTER_TO_SIZE(g_hash_table_lookup(self->asked, &features->fingerprints[i]));
        if (place)
            memcpy(outputs + i * width, answer(self, place - 1), width * sizeof *outputs);
    }
    return outputs;
}

cascade_account_t cascade_account(const cascade_t *self)
{
    return self->account;
}
