/* The job "train": the model that labels a project's pool, and how sure it is of a sample. */
#include "cartography/model/labeler.h"
#include "proto/params.h"
#include "workers/jobs/round_inputs.h"
#include "workers/jobs/round_jobs.h"

static vectors_t *read_names(const job_t *job, const examples_t *labeled, err_t *err)
{
    OWNED(vectors) *names = UNPACKED(vectors, job->inputs, FRAME_NAMES, err);
    if (!names || (names->n == labeled->targets->width && names->dim == labeled->rows->dense_dim))
        return g_steal_pointer(&names);
    err_set(err, ERR_INPUT, "the classes and the vectors of their names do not match");
    return NULL;
}

static GBytes *confidences(const labeler_t *labeler, const labeler_input_t *input)
{
    const examples_t *sample = input->pool;
    if (!labeler_can_decide(labeler) || !sample || !task_type(labeler->task)->has_classes)
        return g_bytes_new(NULL, 0);
    OWNED(hints) *hints =
        hints_select(input->hints, NULL, input->labeled->rows->n, sample->rows->n);
    OWNED(decisions) *decisions = labeler_decide(labeler, sample, hints);
    return g_bytes_new(decisions->confidence, sample->rows->n * sizeof(float));
}

int train_job_with(job_t *job, const learner_t *learner G_GNUC_UNUSED, err_t *err)
{
    OWNED(round_inputs) *inputs = round_inputs_read(job, err);
    const examples_t *labeled = inputs ? round_inputs_labeled(inputs, job, err) : NULL;
    if (!labeled || round_inputs_sample(job, err) < 0)
        return -1;
    OWNED(vectors) *names = NULL;
    if (round_inputs_has(job, FRAME_NAMES) && !(names = read_names(job, labeled, err)))
        return -1;
    OWNED(hints) *hints = NULL;
    if (round_inputs_has(job, FRAME_HINTS) &&
        !(hints = UNPACKED(hints, job->inputs, FRAME_HINTS, err)))
        return -1;
    OWNED(examples) *suggested = NULL;
    if (round_inputs_has(job, FRAME_SUGGESTED_TEXTS) &&
        !(suggested =
              round_inputs_examples(job, FRAME_SUGGESTED_TEXTS, FRAME_SUGGESTED_VECTORS, err)))
        return -1;
    labeler_input_t input = {.labeled = labeled,
                             .skipped = inputs->spec.skipped,
                             .pool = job->bench->sample,
                             .beyond_pool = (float)params_real(job->params, "beyond_pool"),
                             .names = names,
                             .seed = (uint64_t)inputs->spec.seed,
                             .suggested = suggested,
                             .hints = hints};
    OWNED(labeler) *labeler = labeler_train(&input, err);
    if (!labeler)
        return -1;
    g_ptr_array_add(job->outputs, PACKED(labeler_pack, labeler));
    g_ptr_array_add(job->outputs, confidences(labeler, &input));
    return 0;
}

int train_job(job_t *job, err_t *err)
{
    return train_job_with(job, NULL, err);
}
