/* The last step of a round: from candidates to a ranking whose head is the batch. */
#include "cartography/learn/sgd.h"
#include "cartography/round/round.h"

#include <math.h>

typedef struct {
    ranking_t *ranking;
    GHashTable *rows; /* those already in it */
} builder_t;

static void add_pick(builder_t *self, uint32_t row, float score, bool topped_up)
{
    ranking_t *ranking = self->ranking;
    if (!g_hash_table_add(self->rows, GUINT_TO_POINTER(row)))
        return;
    /* A blank row has no score of its own, and must not look better than those before it. */
    if (!isfinite(score))
        score = ranking->n ? ranking->picks[ranking->n - 1].score : 0;
    ranking->picks[ranking->n++] = (pick_t){row, score, topped_up};
}

/* The strategy's order, then the scan's, until the ranking has `length` picks. */
static void add_ranked(builder_t *self, const candidates_t *candidates, const choice_t *choice,
                       size_t length)
{
    size_t n_head = candidates->head->rows->n;
    for (size_t i = 0; i < choice->n && self->ranking->n < length; i++) {
        size_t at = choice->order[i];
        uint32_t row =
            at < n_head ? candidates->ranked[at].row : candidates->drawn[at - n_head].row;
        add_pick(self, row, choice->scores[i], false);
    }
    for (size_t i = 0; i < candidates->n_ranked && self->ranking->n < length; i++)
        add_pick(self, candidates->ranked[i].row, 0 - candidates->ranked[i].key, false);
}

static ranking_t *rank(const round_spec_t *spec, const candidates_t *candidates,
                       const choice_t *choice)
{
    ranking_t *ranking = g_new0(ranking_t, 1);
    ranking->picks = g_new(pick_t, candidates->n_ranked + candidates->n_drawn);
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    builder_t builder = {ranking, rows};
    add_ranked(&builder, candidates, choice, (size_t)spec->count);
    for (size_t i = 0; i < candidates->n_drawn && ranking->n < (size_t)spec->top_up; i++)
        add_pick(&builder, candidates->drawn[i].row, 0, true);
    ranking->batch = ranking->n;
    add_ranked(&builder, candidates, choice, (size_t)spec->depth);
    return ranking;
}

static examples_t *in_fixed_order(const examples_t *examples)
{
    g_autofree uint32_t *order = examples_order(examples);
    return examples_select(examples, order, examples->rows->n);
}

static int ask_strategy(const round_spec_t *spec, const fit_t *fit, const examples_t *labeled,
                        const candidates_t *candidates, const learner_t *learner, choice_t *choice,
                        err_t *err)
{
    OWNED(examples) *sorted = in_fixed_order(labeled);
    OWNED(examples) *skipped = spec->skipped ? in_fixed_order(spec->skipped) : NULL;
    g_autofree uint32_t *sample_rows = g_new(uint32_t, candidates->n_drawn + 1);
    for (size_t i = 0; i < candidates->n_drawn; i++)
        sample_rows[i] = candidates->drawn[i].row;
    selection_t selection = {
        .spec = spec,
        .fit = fit,
        .learner = learner ? learner : &sgd_learner,
        .labeled = sorted,
        .head = candidates->head,
        .ranked = candidates->ranked,
        .sample = candidates->sample,
        .sample_rows = sample_rows,
        .eligible = candidates->eligible,
        .skipped = skipped ? skipped->rows : NULL,
    };
    return fit->strategy->select(&selection, choice, err);
}

ranking_t *round_select(const round_spec_t *spec, const fit_t *fit, const examples_t *labeled,
                        const candidates_t *candidates, const learner_t *learner, err_t *err)
{
    size_t n_head = candidates->head->rows->n, room = n_head + candidates->sample->rows->n;
    g_autofree uint32_t *order = g_new(uint32_t, room);
    g_autofree float *scores = g_new(float, room);
    choice_t choice = {.order = order, .scores = scores};
    if (fit->strategy->select && n_head > 0 &&
        ask_strategy(spec, fit, labeled, candidates, learner, &choice, err) < 0) {
        g_free(choice.fallback);
        return NULL;
    }
    g_autofree char *own = choice.fallback;
    ranking_t *ranking = rank(spec, candidates, &choice);
    ranking->fallback = fit->fallback && own ? g_strjoin("; ", fit->fallback, own, NULL)
                                             : g_strdup(own ? own : fit->fallback);
    if (fit->strategy->select && !fit->strategy->score && n_head == fit->quota.expanded &&
        n_head < candidates->eligible)
        ranking->note = g_strdup_printf("%s chose among a random sample of %zu of the pool's items",
                                        fit->strategy->name, n_head);
    ranking->barren = choice.barren;
    gauge_merge(&ranking->gauge, &candidates->gauge, fit->quota.watched);
    ranking->gauge.accuracy = fit->accuracy;
    return ranking;
}

void ranking_destroy(ranking_t **self_p)
{
    if (!*self_p)
        return;
    g_free((*self_p)->picks);
    g_free((*self_p)->fallback);
    g_free((*self_p)->note);
    gauge_clear(&(*self_p)->gauge);
    g_clear_pointer(self_p, g_free);
}

void ranking_pack(const ranking_t *self, GByteArray *out)
{
    pack_u32(out, (uint32_t)self->n);
    pack_u32(out, (uint32_t)self->batch);
    pack_array(out, self->picks, self->n, sizeof *self->picks);
    pack_string(out, self->fallback ? self->fallback : "");
    pack_string(out, self->note ? self->note : "");
    gauge_pack(&self->gauge, out);
    barren_pack(&self->barren, out);
}

static char *unpack_remark(unpack_t *in)
{
    g_autofree char *remark = unpack_string(in);
    return remark && *remark ? g_steal_pointer(&remark) : NULL;
}

ranking_t *ranking_unpack(unpack_t *in)
{
    OWNED(ranking) *self = g_new0(ranking_t, 1);
    self->n = unpack_u32(in);
    self->batch = unpack_u32(in);
    self->picks = unpack_array(in, self->n, sizeof *self->picks);
    self->fallback = unpack_remark(in);
    self->note = unpack_remark(in);
    self->gauge = gauge_unpack(in);
    self->barren = barren_unpack(in);
    return unpack_require(in, self->batch <= self->n) ? g_steal_pointer(&self) : NULL;
}
