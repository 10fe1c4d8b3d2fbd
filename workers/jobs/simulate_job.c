#include "workers/jobs/simulate_job.h"

#include "cartography/lab/trial.h"
#include "proto/params.h"
#include "workers/models/learners.h"

static int read_settings(const param_t *table, json_t *values, void *settings, err_t *err)
{
    if (!json_is_object(values))
        return err_set(err, ERR_USAGE, "the job needs the objects protocol and round");
    if (params_check((const param_t *[]){table, NULL}, values, err) < 0)
        return -1;
    params_bind(table, values, settings);
    return 0;
}

int simulate_job(job_t *job, err_t *err)
{
    trial_plan_t plan = {.seed = (uint64_t)params_int(job->params, "seed"),
                         .progress = job->progress};
    if (read_settings(protocol_params, json_object_get(job->params, "protocol"), &plan.protocol,
                      err) < 0 ||
        read_settings(round_params, json_object_get(job->params, "round"), &plan.spec, err) < 0)
        return -1;
    OWNED(testbed) *testbed = UNPACKED(testbed, job->inputs, 0, err);
    OWNED(learner) *learner =
        testbed ? learner_open(params_string(job->params, "learner"),
                               &(learner_options_t){.progress = job->progress}, err)
                : NULL;
    if (!learner)
        return -1;
    plan.testbed = testbed;
    plan.learner = learner;
    protocol_fit_to_pool(&plan.protocol, testbed->pool->n);
    if (protocol_check(&plan.protocol, testbed, plan.spec.target, err) < 0)
        return -1;
    OWNED(trial) *trial = trial_run(&plan, err);
    if (!trial)
        return -1;
    GByteArray *packed = g_byte_array_new();
    trial_pack(trial, &plan, packed);
    g_ptr_array_add(job->outputs, g_byte_array_free_to_bytes(packed));
    return 0;
}
