/* The job table. */
#include "workers/job.h"

const job_kind_t job_kinds[] = {
    {0},
};
