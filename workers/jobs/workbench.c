#include "workers/jobs/workbench.h"

workbench_t *workbench_new(shard_cache_t *shards, GHashTable *models)
{
    workbench_t *self = g_new0(workbench_t, 1);
    self->shards = shards;
    self->models = models;
    self->space_source = frames_new();
    self->labeled_source = frames_new();
    self->skipped_source = frames_new();
    self->sample_source = frames_new();
    self->fit_source = frames_new();
    return self;
}

void workbench_forget_space(workbench_t *self)
{
    space_destroy(&self->space);
    examples_destroy(&self->labeled);
    examples_destroy(&self->skipped);
    examples_destroy(&self->sample);
}

void workbench_destroy(workbench_t **self_p)
{
    workbench_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    shard_cache_destroy(&self->shards);
    workbench_forget_space(self);
    fit_destroy(&self->fit);
    g_ptr_array_unref(self->space_source);
    g_ptr_array_unref(self->labeled_source);
    g_ptr_array_unref(self->skipped_source);
    g_ptr_array_unref(self->sample_source);
    g_ptr_array_unref(self->fit_source);
    featurizer_destroy(&self->embedder);
    trained_destroy(&self->harshness);
    g_free(self);
}
