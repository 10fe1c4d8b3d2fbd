/* Backfitting: each source in turn gets its weight, together with the two models', and then its
 * offsets, while the other sources stand still. Normal priors hold all of them where labels are
 * few. */
#include "cartography/model/advice_weights.h"

#include "cartography/blend/trust.h"

#include <math.h>

enum {
    SWEEPS = 2,
    OFFSET_STEPS = 5
};

/* A name that is none of the classes says nothing but through its offsets. */
static const float OFFSET_SPREAD = 0.4f, FOREIGN_SPREAD = 2;

typedef struct {
    advice_t *advice;
    const targets_t *targets;
    const hints_t *hints;
    const float *own, *student;
    float *sources; /* like those two: the sum of the sources' parts */
    float *scratch; /* one item's */
} fit_work_t;

static float usual_weight(bool is_graded)
{
    return is_graded ? 0.8f : 0.5f;
}

source_trust_t advice_usual_trust(bool is_graded)
{
    return (source_trust_t){
        .weight = usual_weight(is_graded), .is_graded = is_graded, .offsets = advice_new_offsets()};
}

/* Much of what the student adds is how sure a source might have been. */
static double usual_student(const advice_t *advice)
{
    for (size_t s = 0; s < advice->n_sources; s++)
        if (advice->sources[s].offsets && !advice->sources[s].is_graded)
            return 0.4;
    return 0.1;
}

static void add_source(const fit_work_t *self, uint32_t source, float scale)
{
    for (size_t i = 0; i < self->targets->n; i++) {
        opinion_t opinion = hints_from(self->hints, i, source);
        if (opinion.n)
            advice_add_opinion(self->advice, opinion, scale, self->scratch,
                               self->sources + i * self->targets->width);
    }
}

static void weigh_source(const fit_work_t *self, uint32_t source)
{
    advice_t *advice = self->advice;
    size_t size = self->targets->n * advice->width;
    g_autofree float *logits = g_new0(float, size + 1);
    for (size_t i = 0; i < self->targets->n; i++) {
        opinion_t opinion = hints_from(self->hints, i, source);
        if (opinion.n)
            advice_read_opinion(advice, opinion, logits + i * advice->width);
    }
    for (size_t k = 0; k < size; k++)
        self->sources[k] -= advice->sources[source].weight * logits[k];
    witness_t witnesses[] = {
        {.logits = self->own, .usual = 0.6, .spread = 0.3},
        {.logits = self->student, .usual = usual_student(advice), .spread = 0.3},
        {.logits = logits, .usual = usual_weight(advice->sources[source].is_graded), .spread = 0.3},
        {.logits = self->sources, .usual = 1, .spread = 1e-3},
    };
    float weights[G_N_ELEMENTS(witnesses)];
    trust_weigh(self->targets, witnesses, G_N_ELEMENTS(witnesses), weights);
    advice->beside_sources = (mixture_t){.own = weights[0], .student = weights[1]};
    advice->sources[source].weight = weights[2];
    for (size_t k = 0; k < size; k++)
        self->sources[k] += weights[2] * logits[k];
}

static float *row_for(GHashTable *rows, uint32_t verdict, size_t length)
{
    float *row = g_hash_table_lookup(rows, GUINT_TO_POINTER(verdict));
    if (!row)
        g_hash_table_insert(rows, GUINT_TO_POINTER(verdict), row = g_new0(float, length));
    return row;
}

static void predict(const fit_work_t *self, size_t i, float *chances)
{
    const advice_t *advice = self->advice;
    for (size_t c = 0, k = i * advice->width; c < advice->width; c++, k++)
        chances[c] = self->sources[k] + advice->beside_sources.own * self->own[k] +
                     advice->beside_sources.student * self->student[k];
    task_type(advice->task)->activate(chances, advice->width, chances);
}

/* A verdict -> the slope of the likelihood for each of its offsets, and then the curvatures. */
static GHashTable *measure_offsets(const fit_work_t *self, uint32_t source)
{
    size_t width = self->advice->width;
    GHashTable *sums = advice_new_offsets();
    g_autofree float *chances = g_new(float, width);
    for (size_t i = 0; i < self->targets->n; i++) {
        opinion_t opinion = hints_from(self->hints, i, source);
        if (!opinion.n)
            continue;
        predict(self, i, chances);
        advice_read_opinion(self->advice, opinion, self->scratch);
        for (uint32_t c = 0; c < width; c++) {
            uint32_t verdict = advice_verdict(self->advice, opinion, self->scratch, c);
            float *row = row_for(sums, verdict, 2 * width);
            row[c] += targets_value(self->targets, i, c) - chances[c];
            row[width + c] += chances[c] * (1 - chances[c]);
        }
    }
    return sums;
}

/* Newton's step for each offset alone. They pull on each other, so it is damped. */
static void step_offsets(const fit_work_t *self, uint32_t source)
{
    size_t width = self->advice->width;
    g_autoptr(GHashTable) sums = measure_offsets(self, source);
    add_source(self, source, -1);
    GHashTableIter each;
    g_hash_table_iter_init(&each, sums);
    for (void *key, *value; g_hash_table_iter_next(&each, &key, &value);) {
        const float *slopes = value, *bends = slopes + width;
        uint32_t verdict = GPOINTER_TO_UINT(key);
        float *offsets = row_for(self->advice->sources[source].offsets, verdict, width);
        float spread = verdict < width ? OFFSET_SPREAD : FOREIGN_SPREAD;
        float precision = 1 / (spread * spread);
        for (size_t c = 0; c < width; c++) {
            float step = (slopes[c] - precision * offsets[c]) / (2 * bends[c] + precision);
            offsets[c] += CLAMP(step, -1, 1);
        }
    }
    add_source(self, source, 1);
}

/* Of the tested items, those on which a source that counts has an opinion. Returns how many. */
static size_t find_covered(const advice_t *self, const hints_t *hints, uint32_t *which)
{
    size_t n = 0;
    for (uint32_t i = 0; i < hints->n; i++) {
        opinion_t all = hints_on(hints, i);
        bool is_covered = false;
        for (size_t k = 0; k < all.n; k++)
            is_covered |= self->sources[all.hints[k].source].offsets != NULL;
        if (is_covered)
            which[n++] = i;
    }
    return n;
}

static void weigh_covered(advice_t *self, const dossier_t *tested, const float *student)
{
    g_autofree uint32_t *which = g_new(uint32_t, tested->hints->n + 1);
    size_t n = find_covered(self, tested->hints, which);
    OWNED(targets) *targets = targets_select(tested->examples->targets, which, n);
    OWNED(hints) *hints = hints_select(tested->hints, which, 0, n);
    g_autofree float *of_own = logits_select(tested->own, self->width, which, n);
    g_autofree float *of_student = logits_select(student, self->width, which, n);
    g_autofree float *of_sources = g_new0(float, n * self->width + 1);
    g_autofree float *scratch = g_new(float, self->width);
    fit_work_t work = {.advice = self,
                       .targets = targets,
                       .hints = hints,
                       .own = of_own,
                       .student = of_student,
                       .sources = of_sources,
                       .scratch = scratch};
    for (uint32_t source = 0; source < self->n_sources; source++)
        if (self->sources[source].offsets)
            add_source(&work, source, 1);
    for (uint32_t turn = 0; turn < SWEEPS * self->n_sources; turn++) {
        uint32_t source = turn % self->n_sources;
        if (!self->sources[source].offsets)
            continue;
        weigh_source(&work, source);
        for (int step = 0; step < OFFSET_STEPS; step++)
            step_offsets(&work, source);
    }
}

void advice_weigh(advice_t *self, const dossier_t *tested)
{
    g_autofree float *student = advice_ask_student(self, tested->examples);
    weigh_covered(self, tested, student);
    witness_t witnesses[] = {
        {.logits = tested->own, .usual = 0.6, .spread = 0.3},
        {.logits = student, .usual = 0.7, .spread = 0.3},
    };
    float weights[G_N_ELEMENTS(witnesses)];
    trust_weigh(tested->examples->targets, witnesses, G_N_ELEMENTS(witnesses), weights);
    self->alone = (mixture_t){.own = weights[0], .student = weights[1]};
}
