/* The job "count": in how many texts of some shards each term occurs. */
#include "workers/jobs/round_jobs.h"
#include "workers/jobs/workbench.h"

static int count_shards(void *counts, features_t *const *shards,
                        const uint32_t *numbers G_GNUC_UNUSED, size_t n, err_t *err G_GNUC_UNUSED)
{
    shards_count(shards, n, counts);
    return 0;
}

int count_job(job_t *job, err_t *err)
{
    OWNED(doc_counts) *counts = doc_counts_new();
    if (shard_cache_visit(job->bench->shards, job, count_shards, counts, err) < 0)
        return -1;
    g_ptr_array_add(job->outputs, PACKED(doc_counts_pack, counts));
    return 0;
}
