#include "workers/models/fast.h"

#include "cartography/base/parallel.h"
#include "cartography/learn/task.h"

#include <math.h>

enum {
    TEXTS_AT_ONCE = 4096
};

bool fast_helps(const trained_t *trained)
{
    return trained->featurizer->encoder || trained->learner;
}

static float *ask_model(void *context, const uint32_t *rows, size_t n, err_t *err)
{
    const fast_t *self = context;
    size_t width = model_width(self->trained->model);
    g_autofree float *all = g_new(float, n *width + 1);
    for (size_t first = 0; first < n; first += TEXTS_AT_ONCE) {
        OWNED(strings) *texts = strings_new();
        for (size_t i = first; i < MIN(n, first + TEXTS_AT_ONCE); i++) {
            size_t s = pool_shard_of(self->pool, rows[i]);
            strings_add(texts, strings_get(self->chunks[s], rows[i] - self->pool->first_rows[s]));
        }
        g_autofree float *outputs = trained_apply(self->trained, texts, NULL, err);
        if (!outputs)
            return NULL;
        memcpy(all + first * width, outputs, texts->n * width * sizeof *all);
    }
    return g_steal_pointer(&all);
}

typedef struct {
    const strings_t *const *chunks;
    features_t **shards;
} featurizing_t;

static void featurize_chunk(void *context, size_t c, unsigned lane G_GNUC_UNUSED)
{
    const featurizing_t *job = context;
    job->shards[c] = features_new(job->chunks[c], SPARSE_NGRAMS);
}

fast_t *fast_new(const trained_t *trained, const strings_t *const *chunks, size_t n, err_t *err)
{
    OWNED(fast) *self = g_new(fast_t, 1);
    *self = (fast_t){.trained = trained, .chunks = chunks, .pool = pool_new()};
    g_autofree features_t **shards = g_new(features_t *, n + 1);
    parallel_for(n, featurize_chunk, &(featurizing_t){chunks, shards});
    for (size_t c = 0; c < n; c++)
        pool_add(self->pool, shards[c]);
    /* Not the model's own space, which knows only the terms of its few labeled texts. */
    pool_finish(self->pool, SPARSE_NGRAMS, 0);
    teacher_t teacher = {.task = trained->model->task,
                         .width = model_width(trained->model),
                         .ask = ask_model,
                         .context = self};
    self->cascade = cascade_new(self->pool, &teacher, err);
    return self->cascade ? g_steal_pointer(&self) : NULL;
}

void fast_destroy(fast_t **self_p)
{
    g_autofree fast_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    cascade_destroy(&self->cascade);
    pool_destroy(&self->pool);
}

float *fast_outputs(const fast_t *self, size_t chunk)
{
    const model_t *model = self->trained->model;
    float *outputs = cascade_outputs(self->cascade, chunk);
    for (size_t i = 0; !task_type(model->task)->has_classes && i < self->chunks[chunk]->n; i++)
        outputs[i] = fminf(fmaxf(outputs[i], model->lowest), model->highest);
    return outputs;
}
