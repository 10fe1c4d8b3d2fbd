#include "cartography/learn/out_of_fold.h"

#include "cartography/base/parallel.h"
#include "cartography/base/rng.h"

typedef struct {
    out_of_fold_t *result;
    const learner_t *learner;
    const examples_t *labeled, *probe;
    const uint32_t *order; /* fold f holds out every folds-th item of this, from the f-th */
    uint64_t seed;
    err_t *errors; /* one for each fold */
} job_t;

static void store_outputs(const job_t *job, size_t fold, const uint32_t *held, size_t n_held,
                          const float *outputs)
{
    out_of_fold_t *result = job->result;
    size_t width = result->width, probe_size = result->n_probe * width;
    for (size_t epoch = 0; epoch < result->epochs; epoch++, outputs += probe_size) {
        for (size_t i = 0; i < n_held; i++, outputs += width)
            memcpy(result->held_out + (epoch * result->n_labeled + held[i]) * width, outputs,
                   width * sizeof *outputs);
        memcpy(result->probe + (fold * result->epochs + epoch) * probe_size, outputs,
               probe_size * sizeof *outputs);
    }
}

static void run_fold(void *context, size_t fold, unsigned lane G_GNUC_UNUSED)
{
    const job_t *job = context;
    size_t n = job->result->n_labeled, n_kept = 0, n_held = 0;
    g_autofree uint32_t *kept = g_new(uint32_t, n), *held = g_new(uint32_t, n);
    for (size_t i = 0; i < n; i++) {
        if (i % job->result->folds == fold)
            held[n_held++] = job->order[i];
        else
            kept[n_kept++] = job->order[i];
    }
    OWNED(examples) *train = examples_select(job->labeled, kept, n_kept);
    OWNED(examples) *probe = examples_select(job->labeled, held, n_held);
    if (job->probe)
        examples_append(probe, job->probe);
    lesson_t lesson = {train, probe, job->result->epochs, rng_mix(job->seed, fold)};
    OWNED(outcome) *outcome = job->learner->teach(job->learner, &lesson, &job->errors[fold]);
    if (outcome)
        store_outputs(job, fold, held, n_held, outcome->probe_outputs);
}

out_of_fold_t *out_of_fold_new(const learner_t *learner, const examples_t *labeled,
                               const examples_t *probe, uint32_t folds, uint32_t epochs,
                               uint64_t seed, err_t *err)
{
    size_t n = labeled->rows->n, n_probe = probe ? probe->rows->n : 0;
    uint32_t width = labeled->targets->width;
    folds = (uint32_t)MIN(folds, n);
    OWNED(out_of_fold) *self = g_new(out_of_fold_t, 1);
    *self = (out_of_fold_t){folds,
                            epochs,
                            width,
                            n,
                            n_probe,
                            g_new(float, n *epochs *width),
                            g_new(float, n_probe *folds *epochs *width + 1)};
    rng_t rng = rng_seeded(seed, "folds");
    g_autofree uint32_t *order = rng_permutation(&rng, n);
    g_autofree err_t *errors = g_new0(err_t, folds);
    parallel_for(folds, run_fold, &(job_t){self, learner, labeled, probe, order, seed, errors});
    for (size_t fold = 0; fold < folds; fold++) {
        if (errors[fold].code != ERR_NONE) {
            *err = errors[fold];
            return NULL;
        }
    }
    return g_steal_pointer(&self);
}

void out_of_fold_destroy(out_of_fold_t **self_p)
{
    if (!*self_p)
        return;
    g_free((*self_p)->held_out);
    g_free((*self_p)->probe);
    g_clear_pointer(self_p, g_free);
}
