#include "cartography/bws/scores.h"

#include "cartography/base/parallel.h"
#include "cartography/bws/luce.h"
#include "cartography/stats/describe.h"

#include <math.h>

static void score_by_luce(const bws_judgments_t *judgments, bws_score_t *scores)
{
    g_autofree double *utility = g_new(double, judgments->n_items);
    g_autofree double *precision = g_new(double, judgments->n_items);
    double prior = bws_luce_fit(judgments, utility, precision);
    for (size_t i = 0; i < judgments->n_items; i++) {
        scores[i].utility = utility[i];
        scores[i].prior = prior;
        if (scores[i].shown)
            scores[i].score = bws_luce_score(utility[i], judgments->all[0].size);
    }
}

bws_score_t *bws_score(const bws_judgments_t *judgments, bws_method_t method)
{
    bws_score_t *scores = g_new0(bws_score_t, judgments->n_items + 1);
    for (size_t j = 0; j < judgments->n; j++) {
        const bws_judgment_t *judgment = &judgments->all[j];
        for (size_t i = 0; i < judgment->size; i++)
            scores[judgment->items[i]].shown++;
        scores[judgment->items[judgment->best]].best++;
        scores[judgment->items[judgment->worst]].worst++;
    }
    for (bws_score_t *item = scores; item < scores + judgments->n_items; item++) {
        item->score = item->shown ? ((double)item->best - item->worst) / item->shown : NAN;
        item->low = item->high = NAN;
    }
    if (method == BWS_LUCE)
        score_by_luce(judgments, scores);
    return scores;
}

/* What one tuple's judgments say about one item. Under either method, a resample moves the
 * item's estimate by its summed pull over its summed weight. */
typedef struct {
    double pull, weight;
    uint32_t group;
} evidence_t;

typedef struct {
    const bws_judgments_t *judgments;
    bws_method_t method;
    size_t resamples;
    uint64_t seed;
    bws_score_t *scores;
    GArray **evidence; /* for each item, of evidence_t */
} bootstrap_t;

static void add_evidence(bootstrap_t *self, const bws_judgment_t *judgment, uint32_t group,
                         const double *utility)
{
    double pull[BWS_MAX_SIZE] = {0}, weight[BWS_MAX_SIZE] = {0};
    if (self->method == BWS_LUCE)
        bws_luce_terms(judgment, utility, pull, weight);
    for (size_t i = 0; i < judgment->size; i++) {
        uint32_t item = judgment->items[i];
        if (self->method == BWS_COUNTS) {
            pull[i] = (i == judgment->best) - (i == judgment->worst) - self->scores[item].score;
            weight[i] = 1;
        }
        GArray *list = self->evidence[item];
        if (!list->len || g_array_index(list, evidence_t, list->len - 1).group != group)
            g_array_append_vals(list, &(evidence_t){.group = group}, 1);
        evidence_t *last = &g_array_index(list, evidence_t, list->len - 1);
        last->pull += pull[i];
        last->weight += weight[i];
    }
}

static void gather_evidence(bootstrap_t *self)
{
    g_autofree double *utility = g_new(double, self->judgments->n_items);
    for (size_t i = 0; i < self->judgments->n_items; i++) {
        utility[i] = self->scores[i].utility;
        self->evidence[i] = g_array_new(false, false, sizeof(evidence_t));
    }
    OWNED(bws_groups) *groups = bws_groups_new(self->judgments);
    for (uint32_t g = 0; g < groups->n; g++)
        for (size_t m = groups->starts[g]; m < groups->starts[g + 1]; m++)
            add_evidence(self, &self->judgments->all[groups->members[m]], g, utility);
}

static double resample(const bootstrap_t *self, size_t item, rng_t *rng)
{
    const GArray *list = self->evidence[item];
    const bws_score_t *score = &self->scores[item];
    /* Drawing n - 1 undoes the bootstrap's shrinking of the variance, which matters at n = 8. */
    double pull = 0, weight = 0, scale = list->len / (list->len - 1.0);
    for (size_t draw = 1; draw < list->len; draw++) {
        const evidence_t *drawn = &g_array_index(list, evidence_t, rng_below(rng, list->len));
        pull += scale * drawn->pull;
        weight += scale * drawn->weight;
    }
    if (self->method == BWS_COUNTS)
        return score->score + pull / weight;
    double step = (pull - score->prior * score->utility) / (weight + score->prior);
    return bws_luce_score(score->utility + step, self->judgments->all[0].size);
}

static void bootstrap_item(void *context, size_t item, unsigned lane G_GNUC_UNUSED)
{
    const bootstrap_t *self = context;
    if (self->evidence[item]->len < 2)
        return;
    rng_t rng = rng_seeded(rng_mix(self->seed, item), "bws bootstrap");
    g_autofree double *values = g_new(double, self->resamples);
    for (size_t r = 0; r < self->resamples; r++)
        values[r] = resample(self, item, &rng);
    g_autofree double *sorted = stats_sorted(values, self->resamples);
    self->scores[item].low = stats_quantile_sorted(sorted, self->resamples, 0.025);
    self->scores[item].high = stats_quantile_sorted(sorted, self->resamples, 0.975);
}

void bws_bootstrap(const bws_judgments_t *judgments, bws_method_t method, size_t resamples,
                   uint64_t seed, bws_score_t *scores)
{
    if (resamples == 0)
        return;
    g_autofree GArray **evidence = g_new(GArray *, judgments->n_items);
    bootstrap_t self = {judgments, method, resamples, seed, scores, evidence};
    gather_evidence(&self);
    parallel_for(judgments->n_items, bootstrap_item, &self);
    for (size_t i = 0; i < judgments->n_items; i++)
        g_array_unref(evidence[i]);
}
