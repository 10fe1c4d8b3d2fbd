/* The job "scout": the rows of some shards that are worth embedding. */
#include "cartography/round/spec.h"
#include "cartography/scout/scout.h"
#include "proto/params.h"
#include "workers/jobs/round_frames.h"
#include "workers/jobs/round_jobs.h"
#include "workers/jobs/workbench.h"

typedef struct {
    const scout_t *scout;
    const round_spec_t *spec;
    const space_t *ngrams;
    unpack_t eligible;
    finds_t *found;
} search_t;

static int search_shards(void *context, features_t *const *shards, const uint32_t *numbers,
                         size_t n, err_t *err)
{
    search_t *search = context;
    g_autofree scan_shard_t *views = g_new(scan_shard_t, n + 1);
    for (size_t i = 0; i < n; i++) {
        size_t first_row = (size_t)numbers[i] * SHARD_ROWS;
        if (first_row + SHARD_ROWS > search->eligible.left * 8 || !shards[i]->terms)
            return err_set(err, ERR_INPUT, "shard %u does not suit the scout", numbers[i]);
        views[i] =
            (scan_shard_t){shards[i], (uint32_t)first_row, search->eligible.next + first_row / 8};
    }
    finds_t *part = scout_run(search->scout, search->spec, search->ngrams, views, n);
    finds_absorb(&search->found, part, search->scout);
    return 0;
}

int scout_job(job_t *job, err_t *err)
{
    json_t *options = json_object_get(job->params, "options");
    if (!json_is_object(options))
        return err_set(err, ERR_USAGE, "the job needs options");
    if (params_check((const param_t *[]){round_params, NULL}, options, err) < 0)
        return -1;
    round_spec_t spec = {0};
    params_bind(round_params, options, &spec);
    OWNED(scout) *scout = UNPACKED(scout, job->inputs, SCOUT_FRAME_SCOUT, err);
    OWNED(space) *ngrams = NULL;
    if (!scout || (job_input(job, SCOUT_FRAME_SPACE).left > 0 &&
                   !(ngrams = UNPACKED(space, job->inputs, SCOUT_FRAME_SPACE, err))))
        return -1;
    if (!scout_matches(scout, ngrams))
        return err_set(err, ERR_INPUT, "the scout was made for other features");
    search_t search = {scout, &spec, ngrams, job_input(job, SCOUT_FRAME_ELIGIBLE)};
    int status = shard_cache_visit(job->bench->shards, job, search_shards, &search, err);
    if (status == 0)
        g_ptr_array_add(job->outputs, PACKED(finds_pack, search.found));
    finds_destroy(&search.found);
    return status;
}
