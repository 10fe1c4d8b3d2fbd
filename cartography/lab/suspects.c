#include "cartography/lab/suspects.h"

#include "cartography/base/rng.h"
#include "cartography/geometry/similarity.h"
#include "cartography/learn/outputs.h"

#include <math.h>

enum {
    NEIGHBORS = 30,
    MAX_VOTERS = 8192, /* so that time grows with the number of items, and not its square */
};

/* What a class without a vote gets, so that neighbors alone can rule nothing out. */
static const float least_share = 0.05f;
/* How much the neighbors count beside the model. */
static const float neighbors_say = 0.7f;

/* A weak model often prefers another class a little, and that is no reason to relabel. */
static const float disputed_odds = 5;

typedef struct {
    const targets_t *targets;
    const uint32_t *voters;
    size_t n_voters;
    float *beliefs; /* n x width probabilities or scores */
} hearing_t;

static float *mean_beliefs(const targets_t *targets, const float *outputs, uint32_t epochs)
{
    uint32_t width = targets->width;
    float *beliefs = g_new0(float, targets->n *width);
    g_autofree float *activated = g_new(float, width);
    for (size_t at = 0; at < epochs * targets->n; at++) {
        outputs_activate(targets->task, outputs + at * width, width, activated);
        for (uint32_t c = 0; c < width; c++)
            beliefs[at % targets->n * width + c] += activated[c] / (float)epochs;
    }
    return beliefs;
}

/* Sums the nearest other items' labels, and returns their weight. */
static float count_votes(const hearing_t *self, size_t item, const float *cosines, float *votes)
{
    const targets_t *targets = self->targets;
    uint32_t nearest[NEIGHBORS + 1];
    size_t found = similarity_nearest(cosines, self->n_voters, NEIGHBORS + 1, nearest);
    float total = 0;
    for (size_t k = 0; k < found && cosines[nearest[k]] > 0; k++) {
        size_t voter = self->voters[nearest[k]];
        float weight = voter == item ? 0 : cosines[nearest[k]] * cosines[nearest[k]];
        total += weight;
        targets_add_to(targets, voter, weight, votes);
    }
    return total;
}

static float testimony(float share)
{
    return powf(fmaxf(0, share) + least_share, neighbors_say);
}

static void hear_neighbors(void *context, size_t item, const float *cosines)
{
    const hearing_t *self = context;
    uint32_t width = self->targets->width;
    g_autofree float *votes = g_new0(float, width);
    float *belief = self->beliefs + item * width, total = count_votes(self, item, cosines, votes);
    if (total == 0)
        return;
    float sum = 0;
    for (uint32_t c = 0; c < width; c++) {
        float share = votes[c] / total, yes = belief[c] * testimony(share);
        if (self->targets->task == TASK_CLASSIFY)
            sum += belief[c] = yes;
        else if (self->targets->task == TASK_MULTILABEL)
            belief[c] = yes / (yes + (1 - belief[c]) * testimony(1 - share));
        else
            belief[c] = (belief[c] + share) / 2;
    }
    for (uint32_t c = 0; c < width && sum > 0; c++)
        belief[c] /= sum;
}

static void judge(suspects_t *self, const targets_t *targets, size_t i, const float *belief,
                  double deviation)
{
    uint32_t width = targets->width;
    if (targets->task == TASK_CLASSIFY) {
        uint32_t best = self->suggested->classes[i] = outputs_best(belief, width);
        self->doubts[i] = 1 - belief[targets->classes[i]];
        self->disputed[i] = belief[best] > disputed_odds * belief[targets->classes[i]];
        return;
    }
    bool is_score = targets->task == TASK_REGRESS;
    for (size_t c = 0, at = i * width; c < width; c++, at++) {
        float error = fabsf(belief[c] - targets->values[at]);
        self->suggested->values[at] = is_score ? belief[c] : roundf(belief[c]);
        /* A score is disputed from one standard deviation on. */
        self->doubts[i] =
            fmaxf(self->doubts[i], is_score ? 1 - exp2f(-error / (float)deviation) : error);
    }
    self->disputed[i] = self->doubts[i] > 0.5f;
}

suspects_t *suspects_new(const targets_t *targets, const float *outputs, uint32_t epochs,
                         const rows_t *rows)
{
    size_t n = targets->n;
    g_autofree float *beliefs = mean_beliefs(targets, outputs, epochs);
    if (rows) {
        rng_t rng = rng_seeded(0, "voters");
        g_autofree uint32_t *voters = rng_permutation(&rng, n);
        hearing_t hearing = {targets, voters, MIN(n, MAX_VOTERS), beliefs};
        OWNED(rows) *of_voters = rows_select(rows, voters, hearing.n_voters);
        OWNED(similarity) *similarity = similarity_new(of_voters);
        similarity_each(similarity, rows, hear_neighbors, &hearing);
    }
    double mean, deviation = 1;
    if (targets->task == TASK_REGRESS)
        targets_spread(targets, &mean, &deviation);
    suspects_t *self = g_new(suspects_t, 1);
    *self = (suspects_t){g_new0(float, n), g_new0(bool, n),
                         targets_new(targets->task, n, targets->width)};
    for (size_t i = 0; i < n; i++)
        judge(self, targets, i, beliefs + i * targets->width, deviation);
    return self;
}

void suspects_destroy(suspects_t **self_p)
{
    g_autofree suspects_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->doubts);
    g_free(self->disputed);
    targets_destroy(&self->suggested);
}
