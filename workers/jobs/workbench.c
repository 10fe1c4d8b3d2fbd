#include "workers/jobs/workbench.h"

workbench_t *workbench_new(const worker_options_t *options)
{
    workbench_t *self = g_new0(workbench_t, 1);
    if (options)
        self->shards = shard_cache_new(options->memory, options->cache_folder, options->cache_size);
    self->models = options ? options->models : NULL;
    self->space_source = frames_new();
    self->labeled_source = frames_new();
    self->fit_source = frames_new();
    return self;
}

void workbench_destroy(workbench_t **self_p)
{
    workbench_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    shard_cache_destroy(&self->shards);
    space_destroy(&self->space);
    examples_destroy(&self->labeled);
    fit_destroy(&self->fit);
    g_ptr_array_unref(self->space_source);
    g_ptr_array_unref(self->labeled_source);
    g_ptr_array_unref(self->fit_source);
    featurizer_destroy(&self->embedder);
    trained_destroy(&self->harshness);
    g_free(self);
}
