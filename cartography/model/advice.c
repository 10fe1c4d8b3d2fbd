#include "cartography/model/advice.h"

#include "cartography/model/advice_parts.h"

#include <math.h>

static const float BLUR = 0.1f; /* the share of a source's chances that is spread evenly */
static const float NUDGE = 0.01f, LEAST_WEIGHT = 0.1f;

void advice_destroy(advice_t **self_p)
{
    g_autofree advice_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    for (size_t s = 0; s < self->n_sources; s++)
        g_clear_pointer(&self->sources[s].offsets, g_hash_table_unref);
    g_free(self->sources);
    linear_destroy(&self->student);
    g_free(self->taught);
    g_free(self->held_out);
}

bool advice_is_credible(const advice_t *self)
{
    return self->is_credible;
}

static float logit_of(const advice_t *self, float chance)
{
    if (!task_type(self->task)->several)
        return logf((1 - BLUR) * chance * (float)self->width + BLUR);
    float blurred = (1 - BLUR) * chance + BLUR / 2;
    return logf(blurred / (1 - blurred));
}

/* The classes that an opinion leaves out share what it leaves over, but none gets ahead. */
static float chance_of_others(const advice_t *self, opinion_t opinion)
{
    if (task_type(self->task)->several || opinion.n >= self->width)
        return 0;
    float left = 1, lowest = 1;
    for (size_t k = 0; k < opinion.n; k++) {
        left -= opinion.hints[k].chance;
        lowest = MIN(lowest, opinion.hints[k].chance);
    }
    return CLAMP(left / (float)(self->width - opinion.n), 0, lowest);
}

void advice_read_opinion(const advice_t *self, opinion_t opinion, float *logits)
{
    float others = logit_of(self, chance_of_others(self, opinion));
    for (size_t c = 0; c < self->width; c++)
        logits[c] = others;
    for (size_t k = 0; k < opinion.n; k++)
        if (opinion.hints[k].class < self->width)
            logits[opinion.hints[k].class] =
                logit_of(self, opinion.hints[k].chance) + (k == 0 ? NUDGE : 0);
}

uint32_t advice_verdict(const advice_t *self, opinion_t opinion, const float *logits, uint32_t c)
{
    return task_type(self->task)->several ? logits[c] > 0 : opinion.hints->class;
}

static const source_trust_t *trust_in(const advice_t *self, opinion_t opinion)
{
    uint32_t source = opinion.hints->source;
    return source < self->n_sources && self->sources[source].offsets ? &self->sources[source]
                                                                     : NULL;
}

static void add_offsets(const advice_t *self, opinion_t opinion, float scale, const float *logits,
                        float *sum)
{
    const float *offsets = NULL;
    for (uint32_t c = 0, last = 0; c < self->width; c++) {
        uint32_t verdict = advice_verdict(self, opinion, logits, c);
        if (c == 0 || verdict != last)
            offsets =
                g_hash_table_lookup(trust_in(self, opinion)->offsets, GUINT_TO_POINTER(verdict));
        sum[c] += offsets ? scale * offsets[c] : 0;
        last = verdict;
    }
}

static void add_scaled(float *sum, float scale, const float *values, size_t n)
{
    for (size_t c = 0; c < n; c++)
        sum[c] += scale * values[c];
}

void advice_add_opinion(const advice_t *self, opinion_t opinion, float scale, float *scratch,
                        float *sum)
{
    advice_read_opinion(self, opinion, scratch);
    add_scaled(sum, scale * trust_in(self, opinion)->weight, scratch, self->width);
    add_offsets(self, opinion, scale, scratch, sum);
}

bool advice_poll_sources(const advice_t *self, opinion_t all, float *scratch, float *sum)
{
    bool any = false;
    memset(sum, 0, self->width * sizeof *sum);
    for (opinion_t opinion; (opinion = opinion_next(&all)).n;) {
        const source_trust_t *trust = trust_in(self, opinion);
        if (!trust || (opinion.hints->class >= self->width && !task_type(self->task)->several))
            continue;
        advice_read_opinion(self, opinion, scratch);
        add_scaled(sum, MAX(trust->weight, LEAST_WEIGHT), scratch, self->width);
        any = true;
    }
    return any;
}

static int compare_fingerprints(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

float *advice_ask_student(const advice_t *self, const examples_t *examples)
{
    size_t width = self->width;
    float *logits = g_new0(float, examples->rows->n *width + 1);
    if (self->student)
        linear_apply(self->student, examples->rows, logits);
    for (size_t i = 0; self->n_taught && i < examples->rows->n; i++) {
        const uint64_t *found = bsearch(&examples->fingerprints[i], self->taught, self->n_taught,
                                        sizeof *found, compare_fingerprints);
        if (found)
            memcpy(logits + i * width, self->held_out + (size_t)(found - self->taught) * width,
                   width * sizeof *logits);
    }
    return logits;
}

/* Moves the logits just far enough for the sources' decision. */
static void defer(const advice_t *self, const float *poll, float *logits)
{
    if (!task_type(self->task)->several) {
        uint32_t theirs = outputs_best(poll, self->width), ours = outputs_best(logits, self->width);
        if (theirs != ours)
            logits[theirs] = logits[ours] + NUDGE;
        return;
    }
    for (size_t c = 0; c < self->width; c++)
        logits[c] = poll[c] > 0 ? MAX(logits[c], NUDGE) : MIN(logits[c], -NUDGE);
}

float *advice_apply(const advice_t *self, const dossier_t *items)
{
    size_t n = items->examples->rows->n, width = self->width;
    g_autofree float *student = advice_ask_student(self, items->examples);
    g_autofree float *scratch = g_new(float, width), *poll = g_new(float, width);
    float *all = g_new0(float, n *width + 1);
    for (size_t i = 0; i < n; i++) {
        float *logits = all + i * width;
        const mixture_t *mixture = &self->alone;
        for (opinion_t rest = hints_on(items->hints, i), one; (one = opinion_next(&rest)).n;) {
            if (!trust_in(self, one))
                continue;
            advice_add_opinion(self, one, 1, scratch, logits);
            mixture = &self->beside_sources;
        }
        add_scaled(logits, mixture->own, items->own + i * width, width);
        add_scaled(logits, mixture->student, student + i * width, width);
        if (self->defers && advice_poll_sources(self, hints_on(items->hints, i), scratch, poll))
            defer(self, poll, logits);
    }
    return all;
}

static void pack_source(const source_trust_t *source, uint32_t width, GByteArray *out)
{
    pack_u32(out, source->offsets != NULL);
    if (!source->offsets)
        return;
    pack_array(out, &source->weight, 1, sizeof(float));
    pack_u32(out, g_hash_table_size(source->offsets));
    GHashTableIter each;
    g_hash_table_iter_init(&each, source->offsets);
    for (void *verdict, *offsets; g_hash_table_iter_next(&each, &verdict, &offsets);) {
        pack_u32(out, GPOINTER_TO_UINT(verdict));
        pack_array(out, offsets, width, sizeof(float));
    }
}

void advice_pack(const advice_t *self, GByteArray *out)
{
    pack_u32(out, self->defers);
    pack_u32(out, self->is_credible);
    pack_array(out, (mixture_t[]){self->beside_sources, self->alone}, 2, sizeof(mixture_t));
    pack_u32(out, self->n_sources);
    for (size_t s = 0; s < self->n_sources; s++)
        pack_source(&self->sources[s], self->width, out);
    pack_u32(out, self->student != NULL);
    if (!self->student)
        return;
    linear_pack(self->student, out);
    pack_u32(out, (uint32_t)self->n_taught);
    pack_array(out, self->taught, self->n_taught, sizeof *self->taught);
    pack_array(out, self->held_out, self->n_taught * self->width, sizeof(float));
}

/* Caller frees. */
static float *unpack_finite(unpack_t *in, size_t n)
{
    float *values = unpack_array(in, n, sizeof *values);
    for (size_t i = 0; values && i < n; i++)
        unpack_require(in, fabsf(values[i]) < 1e9f);
    return values;
}

static float unpack_weight(unpack_t *in)
{
    g_autofree float *weight = unpack_finite(in, 1);
    return weight ? *weight : 0;
}

static void unpack_source(unpack_t *in, uint32_t width, source_trust_t *source)
{
    if (!unpack_u32(in))
        return;
    *source = (source_trust_t){.weight = unpack_weight(in), .offsets = advice_new_offsets()};
    for (uint32_t left = unpack_u32(in); left > 0 && !in->failed; left--) {
        uint32_t verdict = unpack_u32(in);
        g_hash_table_insert(source->offsets, GUINT_TO_POINTER(verdict), unpack_finite(in, width));
    }
}

static void unpack_student(unpack_t *in, const space_t *space, advice_t *self)
{
    const linear_t *student = self->student = linear_unpack(in);
    unpack_require(in, student && student->width == self->width &&
                           student->dense_dim == space->dense_dim &&
                           student->sparse_dim == space_sparse_dim(space));
    self->n_taught = unpack_u32(in);
    self->taught = unpack_array(in, self->n_taught, sizeof *self->taught);
    self->held_out = unpack_finite(in, self->n_taught * self->width);
}

advice_t *advice_unpack(unpack_t *in, task_t task, uint32_t width, const space_t *space)
{
    OWNED(advice) *self = g_new(advice_t, 1);
    *self = (advice_t){.task = task, .width = width, .defers = unpack_u32(in)};
    self->is_credible = unpack_u32(in);
    float *weights[] = {&self->beside_sources.own, &self->beside_sources.student, &self->alone.own,
                        &self->alone.student};
    for (size_t i = 0; i < G_N_ELEMENTS(weights); i++)
        *weights[i] = unpack_weight(in);
    uint32_t n_sources = unpack_u32(in);
    if (!unpack_require(in, n_sources <= HINTS_MAX_SOURCES && width > 0 &&
                                task_type(task)->has_classes))
        return NULL;
    self->sources = g_new0(source_trust_t, n_sources + 1);
    for (; self->n_sources < n_sources; self->n_sources++)
        unpack_source(in, width, &self->sources[self->n_sources]);
    if (unpack_u32(in))
        unpack_student(in, space, self);
    return in->failed ? NULL : g_steal_pointer(&self);
}
