/* Which sources count, and the student that learns from them. */
#include "cartography/model/advice_weights.h"
#include "cartography/model/predictor.h"
#include "cartography/stats/association.h"

#include <math.h>

enum {
    LABELS_TO_OVERRULE = 20,
    LABELS_TO_DISMISS = 30,
    MOST_COMPARED = 3000, /* of the pool's items, with the own model */
    MOST_TAUGHT = 3000,   /* as many as a blend holds out */
    MOST_TAUGHT_LABELS = MOST_TAUGHT / 2,
};

/* With several labels, the first that a person gave. */
static uint32_t kind_of_label(const targets_t *targets, size_t i)
{
    if (targets->classes)
        return targets->classes[i];
    const float *values = targets->values + i * targets->width;
    uint32_t first = outputs_best(values, targets->width);
    return values[first] > 0 ? first : HINT_NO_CLASS;
}

/* Whether the source's choices go with the items' labels, or else with the own model's. Counts the
 * items on which it has an opinion. */
static bool goes_with(const dossier_t *items, uint32_t width, uint32_t source, size_t *n)
{
    g_autofree uint32_t *theirs = g_new(uint32_t, MOST_COMPARED);
    g_autofree uint32_t *ours = g_new(uint32_t, MOST_COMPARED);
    const targets_t *targets = items->examples->targets;
    *n = 0;
    for (size_t i = 0; i < items->examples->rows->n && *n < MOST_COMPARED; i++) {
        opinion_t opinion = hints_from(items->hints, i, source);
        if (!opinion.n)
            continue;
        theirs[*n] = opinion.hints->class;
        ours[(*n)++] =
            targets ? kind_of_label(targets, i) : outputs_best(items->own + i * width, width);
    }
    return kinds_are_associated(theirs, ours, *n);
}

/* People's labels, and then the sources' for other texts. */
static examples_t *gather_lessons(const advice_t *self, const examples_t *labeled,
                                  const dossier_t *pool)
{
    size_t n_labeled = MIN(labeled->rows->n, MOST_TAUGHT_LABELS), n = 0;
    g_autofree uint32_t *which = g_new(uint32_t, MOST_TAUGHT);
    g_autoptr(GHashTable) known = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < labeled->rows->n; i++)
        g_hash_table_add(known, &labeled->fingerprints[i]);
    targets_t *targets = targets_new(self->task, MOST_TAUGHT, self->width);
    g_autofree float *scratch = g_new(float, self->width), *poll = g_new0(float, self->width);
    for (uint32_t i = 0; i < n_labeled; i++) {
        for (size_t c = 0; c < self->width; c++)
            poll[c] = targets_value(labeled->targets, i, c);
        task_type(self->task)->decide(poll, targets, i);
        which[i] = i;
    }
    examples_t *lessons = examples_select(labeled, which, n_labeled);

    for (uint32_t i = 0; i < pool->examples->rows->n && n_labeled + n < MOST_TAUGHT; i++) {
        if (!advice_poll_sources(self, hints_on(pool->hints, i), scratch, poll) ||
            !g_hash_table_add(known, &pool->examples->fingerprints[i]))
            continue;
        task_type(self->task)->activate(poll, self->width, poll);
        task_type(self->task)->decide(poll, targets, n_labeled + n);
        which[n++] = i;
    }
    OWNED(examples) *suggested = examples_select(pool->examples, which, n);
    examples_append(lessons, suggested);
    targets->n = n_labeled + n;
    lessons->targets = targets;
    return lessons;
}

static void teach_student(advice_t *self, const examples_t *labeled, const dossier_t *pool,
                          uint64_t seed)
{
    OWNED(examples) *gathered = gather_lessons(self, labeled, pool);
    size_t n = gathered->rows->n;
    if (!targets_vary(gathered->targets))
        return;
    g_autofree uint32_t *order = examples_order(gathered);
    OWNED(examples) *lessons = examples_select(gathered, order, n);
    g_autofree float *held_out = g_new0(float, n * self->width);
    training_t training = {.seed = seed, .held_out = held_out};
    OWNED(predictor) *student = predictor_train(&training, lessons, NULL, &(err_t){0});
    if (!student)
        return;
    self->student = linear_copy(predictor_linear(student));
    self->n_taught = n;
    self->taught = g_memdup2(lessons->fingerprints, n * sizeof *self->taught);
    self->held_out = g_steal_pointer(&held_out);
}

static bool is_graded(const hints_t *hints, uint32_t source)
{
    ptrdiff_t lead = 0;
    for (size_t i = 0; i < hints->n; i++) {
        opinion_t opinion = hints_from(hints, i, source);
        if (opinion.n)
            lead += opinion.n > 1 || opinion.hints->chance < 1 ? 1 : -1;
    }
    return lead > 0;
}

/* Returns how many count. Weights alone would leave a little of a useless source's noise in every
 * decision. People see a good source mostly where it is wrong, so the labels are not the only test.
 */
static size_t hear_sources(advice_t *self, const dossier_t *tested, const dossier_t *pool)
{
    size_t n = 0;
    self->n_sources = MAX(hints_count_sources(tested->hints), hints_count_sources(pool->hints));
    self->sources = g_new0(source_trust_t, self->n_sources + 1);
    for (uint32_t source = 0; source < self->n_sources; source++) {
        size_t n_labeled = 0, n_pooled = 0;
        bool is_related = goes_with(tested, self->width, source, &n_labeled) ||
                          goes_with(pool, self->width, source, &n_pooled);
        if (!is_related && (n_labeled >= LABELS_TO_DISMISS || n_labeled + n_pooled == 0))
            continue;
        self->sources[source] = advice_usual_trust(is_graded(pool->hints, source));
        self->is_credible |= is_related || self->sources[source].is_graded;
        n++;
    }
    return n;
}

/* Cohen's kappa of the source's choices and the logits'. */
static double kappa_with(const float *logits, const dossier_t *pool, uint32_t width,
                         uint32_t source)
{
    g_autofree double *theirs = g_new0(double, width), *ours = g_new0(double, width);
    double n = 0, agreed = 0, by_chance = 0;
    for (size_t i = 0; i < pool->examples->rows->n; i++) {
        opinion_t opinion = hints_from(pool->hints, i, source);
        if (!opinion.n || opinion.hints->class >= width)
            continue;
        uint32_t best = outputs_best(logits + i * width, width);
        theirs[opinion.hints->class]++;
        ours[best]++;
        agreed += best == opinion.hints->class;
        n++;
    }
    for (size_t c = 0; c < width; c++)
        by_chance += theirs[c] * ours[c] / MAX(n, 1);
    return (agreed - by_chance) / MAX(n - by_chance, 1);
}

/* Needs no label: noise cannot be learned from the texts. Held-out outputs are not independent, so
 * a test of significance would pass too often. */
static bool student_has_learned(const advice_t *self, const dossier_t *pool)
{
    const double least_kappa = 0.12;
    g_autofree float *logits = advice_ask_student(self, pool->examples);
    for (uint32_t source = 0; source < self->n_sources; source++)
        if (self->sources[source].offsets &&
            kappa_with(logits, pool, self->width, source) > least_kappa)
            return true;
    return false;
}

advice_t *advice_train(const dossier_t *labeled, const dossier_t *pool, uint64_t seed)
{
    const targets_t *targets = labeled->examples->targets;
    g_autofree uint32_t *which = g_new(uint32_t, targets->n + 1);
    size_t n = 0;
    for (uint32_t i = 0; i < targets->n; i++)
        if (!isnan(labeled->own[(size_t)i * targets->width]))
            which[n++] = i;
    OWNED(examples) *examples = examples_select(labeled->examples, which, n);
    OWNED(hints) *hints = hints_select(labeled->hints, which, 0, n);
    g_autofree float *own = logits_select(labeled->own, targets->width, which, n);
    dossier_t tested = {.examples = examples, .hints = hints, .own = own};

    OWNED(advice) *self = g_new(advice_t, 1);
    *self = (advice_t){
        .task = targets->task, .width = targets->width, .defers = n < LABELS_TO_OVERRULE};
    size_t n_heard = hear_sources(self, &tested, pool);
    if (n_heard == 0)
        return NULL;
    if (n_heard > 1)
        advice_weigh(self, &tested); /* so that the student learns from the better sources */
    teach_student(self, labeled->examples, pool, seed);
    self->is_credible = self->is_credible || student_has_learned(self, pool);
    advice_weigh(self, &tested);
    return g_steal_pointer(&self);
}
