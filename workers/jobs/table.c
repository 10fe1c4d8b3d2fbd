#include "workers/jobs/table.h"

#include "workers/jobs/forget_job.h"
#include "workers/jobs/model_jobs.h"
#include "workers/jobs/round_jobs.h"
#include "workers/jobs/simulate_job.h"

const job_kind_t job_kinds[] = {
    {"count", count_job},
    {"fit", fit_job},
    {"scan", scan_job},
    {"select", select_job},
    {"train", train_job},
    {"embed", embed_job},
    {"simulate", simulate_job},
    {"model_predict", model_predict_job},
    {"moderate", moderate_job},
    {"forget", forget_job},
    {0},
};

int job_run_kind(const char *name, job_t *job, err_t *err)
{
    for (const job_kind_t *kind = job_kinds; kind->name; kind++)
        if (g_strcmp0(kind->name, name) == 0)
            return kind->run(job, err) < 0 ? -1 : frames_check(job->outputs, err);
    return err_set(err, ERR_USAGE, "this worker has no such kind of job");
}
