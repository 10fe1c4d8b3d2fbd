#include "tests/support/scaling_study.h"

#include "cartography/bws/adaptive.h"

simulation_t *simulation_new(size_t n_items, double noise, uint64_t seed)
{
    simulation_t *self = g_new(simulation_t, 1);
    *self = (simulation_t){n_items, g_new(double, n_items), noise,
                           g_array_new(false, false, sizeof(bws_judgment_t)),
                           rng_seeded(seed, "simulated study")};
    for (size_t i = 0; i < n_items; i++)
        self->truth[i] = rng_normal(&self->rng);
    return self;
}

void simulation_destroy(simulation_t **self_p)
{
    if (*self_p) {
        g_free((*self_p)->truth);
        g_array_unref((*self_p)->judgments);
    }
    g_clear_pointer(self_p, g_free);
}

static void judge(simulation_t *self, const bws_tuples_t *tuples, uint32_t annotator)
{
    for (size_t t = 0; t < tuples->n; t++) {
        bws_judgment_t judgment = bws_simulate(tuples->items + t * tuples->size, tuples->size,
                                               self->truth, self->noise, &self->rng);
        judgment.annotator = annotator;
        g_array_append_val(self->judgments, judgment);
    }
}

void simulation_run_fixed(simulation_t *self, int appearances, uint32_t n_annotators)
{
    err_t err = {0};
    bws_design_t design = {4, appearances, 2, (int64_t)rng_below(&self->rng, 1000000)};
    OWNED(bws_tuples) *tuples = bws_design(&design, self->n_items, &err);
    if (!tuples)
        g_error("%s", err.message);
    for (uint32_t a = 0; a < n_annotators; a++)
        judge(self, tuples, a);
}

void simulation_run_adaptive(simulation_t *self, size_t total)
{
    while (self->judgments->len < total) {
        bws_judgments_t judgments = simulation_judgments(self);
        OWNED(bws_tuples) *batch = bws_adaptive_batch(&judgments, 4, rng_next(&self->rng));
        batch->n = MIN(batch->n, total - judgments.n);
        judge(self, batch, 0);
    }
}

bws_judgments_t simulation_judgments(const simulation_t *self)
{
    bws_judgments_t judgments = {(const void *)self->judgments->data, self->judgments->len,
                                 self->n_items};
    for (size_t j = 0; j < judgments.n; j++)
        judgments.n_annotators = MAX(judgments.n_annotators, judgments.all[j].annotator + 1);
    return judgments;
}

double *simulation_scores(const simulation_t *self, bws_method_t method)
{
    bws_judgments_t judgments = simulation_judgments(self);
    g_autofree bws_score_t *scores = bws_score(&judgments, method);
    double *values = g_new(double, self->n_items);
    for (size_t i = 0; i < self->n_items; i++)
        values[i] = scores[i].score;
    return values;
}
