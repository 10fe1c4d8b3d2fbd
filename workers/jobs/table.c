#include "workers/jobs/table.h"

#include "workers/jobs/forget_job.h"
#include "workers/jobs/model_jobs.h"
#include "workers/jobs/parcels.h"
#include "workers/jobs/round_jobs.h"
#include "workers/jobs/simulate_job.h"

const job_kind_t job_kinds[] = {
    {"count", count_job},       {"fit", fit_job},           {"scan", scan_job},
    {"select", select_job},     {"scout", scout_job},       {"train", train_job},
    {"embed", embed_job},       {"simulate", simulate_job}, {"model_predict", model_predict_job},
    {"moderate", moderate_job}, {"forget", forget_job},     {0},
};

static int run(const job_kind_t *kind, const job_t *job, err_t *err)
{
    g_autoptr(GPtrArray) inputs = parcels_fetch(job, err);
    job_t whole = *job;
    whole.inputs = inputs;
    return !inputs || kind->run(&whole, err) < 0 ? -1 : frames_check(job->outputs, err);
}

int job_run_kind(const char *name, job_t *job, err_t *err)
{
    for (const job_kind_t *kind = job_kinds; kind->name; kind++)
        if (g_strcmp0(kind->name, name) == 0)
            return run(kind, job, err);
    return err_set(err, ERR_USAGE, "this worker has no such kind of job");
}
