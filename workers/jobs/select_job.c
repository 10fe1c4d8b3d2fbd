/* The job "select": a ranking of the merged candidates. */
#include "cartography/round/check.h"
#include "workers/jobs/round_inputs.h"
#include "workers/jobs/round_jobs.h"

/* Another worker made them. */
static int check_candidates(const job_t *job, const candidates_t *candidates, err_t *err)
{
    const workbench_t *bench = job->bench;
    unpack_t eligible = job_input(job, FRAME_ELIGIBLE);
    question_t question = {.dense_dim = bench->space->dense_dim,
                           .sparse_dim = space_sparse_dim(bench->space),
                           .task = bench->labeled->targets->task,
                           .width = bench->labeled->targets->width,
                           .n_labeled = bench->labeled->rows->n,
                           .n_rows = eligible.left * 8,
                           .eligible = eligible.next};
    return fit_check(bench->fit, &question, err) < 0
               ? -1
               : candidates_check(candidates, &question, &bench->fit->quota, err);
}

static candidates_t *read_candidates(const job_t *job, err_t *err)
{
    OWNED(candidates) *candidates = UNPACKED(candidates, job->inputs, FRAME_CANDIDATES, err);
    if (!candidates || check_candidates(job, candidates, err) < 0)
        return NULL;
    if (!round_inputs_has(job, FRAME_CANDIDATE_TEXTS))
        return g_steal_pointer(&candidates);
    examples_t *head = candidates->head;
    strings_destroy(&head->texts);
    head->texts = UNPACKED(strings, job->inputs, FRAME_CANDIDATE_TEXTS, err);
    if (head->texts && head->texts->n == head->rows->n)
        return g_steal_pointer(&candidates);
    err_set(err, ERR_INPUT, "the candidates and their texts do not match");
    return NULL;
}

int select_job_with(job_t *job, const learner_t *learner, err_t *err)
{
    OWNED(round_inputs) *inputs = round_inputs_read(job, err);
    const examples_t *labeled = inputs ? round_inputs_labeled(inputs, job, err) : NULL;
    const fit_t *fit = labeled ? round_inputs_fit(job, err) : NULL;
    OWNED(candidates) *candidates = fit ? read_candidates(job, err) : NULL;
    OWNED(ranking) *ranking =
        candidates ? round_select(&inputs->spec, fit, labeled, candidates, learner, err) : NULL;
    if (!ranking)
        return -1;
    g_ptr_array_add(job->outputs, PACKED(ranking_pack, ranking));
    return 0;
}

int select_job(job_t *job, err_t *err)
{
    return select_job_with(job, NULL, err);
}
