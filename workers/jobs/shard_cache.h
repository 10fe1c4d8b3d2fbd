/* The features of the shards that a worker's jobs name: from memory, else from disk, else made
 * from texts that the server sends. For the job thread alone. */
#pragma once

#include "cartography/features/features.h"
#include "workers/jobs/job.h"

typedef struct shard_cache shard_cache_t;

/* `memory` is the whole worker's budget. Shards that do not fit pass through, a few at a time. */
shard_cache_t *shard_cache_new(size_t memory, const char *folder, size_t folder_size);
void shard_cache_destroy(shard_cache_t **self_p);
/* Drops a project's shards, from memory and from disk. */
int shard_cache_forget(shard_cache_t *self, const char *project, err_t *err);

/* `shards` are those at `numbers`, and are borrowed for the call. */
typedef int shard_visit_fn(void *context, features_t *const *shards, const uint32_t *numbers,
                           size_t n, err_t *err);

/* Visits each shard of the job's "units" once, in as few calls as memory allows, and at least
 * one. The job's "project", "uid", "sparse" and "vectors" say which pool and which features. */
int shard_cache_visit(shard_cache_t *self, job_t *job, shard_visit_fn *visit, void *context,
                      err_t *err);
