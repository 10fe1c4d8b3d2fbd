#include "cartography/strategies/ensemble.h"

#include "cartography/base/parallel.h"
#include "cartography/base/rng.h"
#include "cartography/learn/outputs.h"
#include "cartography/learn/scorer.h"
#include "cartography/learn/sgd.h"

typedef struct {
    linear_t *models[ENSEMBLE_SIZE];
    scorer_t *scorers[ENSEMBLE_SIZE];
    const round_spec_t *spec;
    const examples_t *labeled;
    uint64_t seed;
} ensemble_t;

static void train_member(void *context, size_t member, unsigned lane G_GNUC_UNUSED)
{
    ensemble_t *self = context;
    size_t n = self->labeled->rows->n;
    rng_t rng = rng_seeded(rng_mix(self->seed, member), "bootstrap");
    g_autofree uint32_t *drawn = g_new(uint32_t, n);
    for (size_t i = 0; i < n; i++)
        drawn[i] = (uint32_t)rng_below(&rng, n);
    OWNED(examples) *sample = examples_select(self->labeled, drawn, n);
    g_autofree float *weights = round_class_weights(self->spec, sample->targets);
    lesson_t lesson = {sample, .epochs = (uint32_t)self->spec->epochs, .seed = rng_next(&rng),
                       .class_weights = weights, .keep_model = true};
    OWNED(outcome) *outcome = sgd_teach(&lesson);
    self->models[member] = g_steal_pointer(&outcome->linear);
}

int ensemble_fit(const round_spec_t *spec, const examples_t *labeled, fit_t *fit,
                 err_t *err G_GNUC_UNUSED)
{
    ensemble_t self = {.spec = spec, .labeled = labeled, .seed = fit->seed};
    parallel_for(ENSEMBLE_SIZE, train_member, &self);
    GByteArray *out = g_byte_array_new();
    for (size_t m = 0; m < ENSEMBLE_SIZE; m++) {
        linear_pack(self.models[m], out);
        linear_destroy(&self.models[m]);
    }
    fit->extra = g_byte_array_free_to_bytes(out);
    return 0;
}

void ensemble_close(void *state)
{
    g_autofree ensemble_t *self = state;
    for (size_t m = 0; m < ENSEMBLE_SIZE; m++) {
        scorer_destroy(&self->scorers[m]);
        linear_destroy(&self->models[m]);
    }
}

void *ensemble_open(const fit_t *fit, const space_t *space)
{
    unpack_t in = fit_extra(fit);
    ensemble_t *self = g_new0(ensemble_t, 1);
    for (size_t m = 0; m < ENSEMBLE_SIZE; m++) {
        const linear_t *model = self->models[m] = linear_unpack(&in);
        if (!model || model->width != fit->model->width || model->dense_dim != space->dense_dim ||
            model->sparse_dim != space_sparse_dim(space)) {
            ensemble_close(self);
            return NULL;
        }
        self->scorers[m] = scorer_new(model, space);
    }
    return self;
}

void ensemble_score(const shard_view_t *view, disagreement_fn *disagreement, float *keys)
{
    const ensemble_t *self = view->state;
    uint32_t width = view->fit->model->width;
    size_t n = view->shard->n;
    g_autofree float *outputs = g_new(float, ENSEMBLE_SIZE *n *width);
    for (size_t m = 0; m < ENSEMBLE_SIZE; m++)
        scorer_apply(self->scorers[m], view->shard, outputs + m * n * width);
    g_autofree float *opinions = g_new(float, ENSEMBLE_SIZE *width);
    for (size_t i = 0; i < n; i++) {
        for (size_t m = 0; m < ENSEMBLE_SIZE; m++)
            outputs_activate(view->fit->task, outputs + (m * n + i) * width, width,
                             opinions + m * width);
        keys[i] = -(float)disagreement(view->fit->task, opinions, width);
    }
}
