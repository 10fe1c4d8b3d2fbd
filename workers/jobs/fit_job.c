/* The job "fit": a round's model and data map. */
#include "workers/jobs/round_inputs.h"
#include "workers/jobs/round_jobs.h"

static linear_t *read_model(const job_t *job, const examples_t *labeled, err_t *err)
{
    OWNED(linear) *model = UNPACKED(linear, job->inputs, FRAME_MODEL, err);
    const rows_t *rows = labeled->rows;
    if (!model || (model->width == labeled->targets->width && model->dense_dim == rows->dense_dim &&
                   model->sparse_dim == rows->sparse_dim))
        return g_steal_pointer(&model);
    err_set(err, ERR_INPUT, "the model to scan with was trained on other features or classes");
    return NULL;
}

int fit_job_with(job_t *job, const learner_t *learner, err_t *err)
{
    OWNED(round_inputs) *inputs = round_inputs_read(job, err);
    const examples_t *labeled = inputs ? round_inputs_labeled(inputs, job, err) : NULL;
    OWNED(linear) *model = NULL;
    if (!labeled ||
        (round_inputs_has(job, FRAME_MODEL) && !(model = read_model(job, labeled, err))))
        return -1;
    inputs->spec.model = model;
    fit_t *fit = round_fit(&inputs->spec, labeled, learner, err);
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
