#include "workers/jobs/forget_job.h"

#include "proto/params.h"
#include "workers/jobs/workbench.h"

int forget_job(job_t *job, err_t *err)
{
    const char *project = params_string(job->params, "project");
    if (!project)
        return err_set(err, ERR_USAGE, "the job names no project");
    /* The bench does not know whose its last inputs were. */
    workbench_t *bench = job->bench;
    workbench_forget_space(bench);
    fit_destroy(&bench->fit);
    GPtrArray *sources[] = {bench->space_source, bench->labeled_source, bench->skipped_source,
                            bench->sample_source, bench->fit_source};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        g_ptr_array_set_size(sources[i], 0);
    return bench->shards ? shard_cache_forget(bench->shards, project, err) : 0;
}
