/* The job table. */
#include "workers/job.h"
#include "workers/rounds/round_jobs.h"
#include "workers/simulate.h"

const job_kind_t job_kinds[] = {
    {"count", count_job},
    {"fit", fit_job},
    {"scan", scan_job},
    {"select", select_job},
    {"embed", embed_job},
    {"simulate", simulate_job},
    {0},
};
