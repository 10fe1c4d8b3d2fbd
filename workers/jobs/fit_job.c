/* The job "fit": a round's model and data map. */
#include "workers/jobs/round_inputs.h"
#include "workers/jobs/round_jobs.h"

int fit_job_with(job_t *job, const learner_t *learner, err_t *err)
{
    OWNED(round_inputs) *inputs = round_inputs_read(job, err);
    const examples_t *labeled = inputs ? round_inputs_labeled(inputs, job, err) : NULL;
    fit_t *fit = labeled ? round_fit(&inputs->spec, labeled, learner, err) : NULL;
    if (!fit)
        return -1;
    g_ptr_array_add(job->outputs, PACKED(fit_pack, fit));
    g_ptr_array_add(job->outputs,
                    fit->map ? PACKED(data_map_pack, fit->map) : g_bytes_new(NULL, 0));
    json_object_update_new(
        job->result,
        json_pack("{s:s, s:I, s:I, s:I, s:I, s:I}", "strategy", fit->strategy->name, "ranked",
                  (json_int_t)fit->quota.ranked, "expanded", (json_int_t)fit->quota.expanded,
                  "drawn", (json_int_t)fit->quota.drawn, "sampled", (json_int_t)fit->quota.sampled,
                  "watched", (json_int_t)fit->quota.watched));

    workbench_t *bench = job->bench;
    fit_destroy(&bench->fit);
    bench->fit = fit;
    g_ptr_array_set_size(bench->fit_source, 0);
    g_ptr_array_add(bench->fit_source, g_bytes_ref(job->outputs->pdata[0]));
    return 0;
}

int fit_job(job_t *job, err_t *err)
{
    return fit_job_with(job, NULL, err);
}
