/* The job "scan": the best candidates of some shards. */
#include "workers/jobs/round_inputs.h"
#include "workers/jobs/round_jobs.h"

typedef struct {
    const round_spec_t *spec;
    const fit_t *fit;
    const space_t *space;
    unpack_t eligible;
    candidates_t *found;
} scan_t;

static int scan_shards(void *context, features_t *const *shards, const uint32_t *numbers, size_t n,
                       err_t *err)
{
    scan_t *scan = context;
    g_autofree scan_shard_t *views = g_new(scan_shard_t, n + 1);
    for (size_t i = 0; i < n; i++) {
        size_t first_row = (size_t)numbers[i] * SHARD_ROWS;
        if (first_row + SHARD_ROWS > scan->eligible.left * 8 ||
            !features_cover(shards[i], scan->space))
            return err_set(err, ERR_INPUT, "shard %u does not suit the scan", numbers[i]);
        views[i] =
            (scan_shard_t){shards[i], (uint32_t)first_row, scan->eligible.next + first_row / 8};
    }
    candidates_t *part = round_scan(scan->spec, scan->fit, scan->space, views, n);
    candidates_absorb(&scan->found, part, &scan->fit->quota);
    return 0;
}

int scan_job(job_t *job, err_t *err)
{
    OWNED(round_inputs) *inputs = round_inputs_read(job, err);
    const fit_t *fit = inputs ? round_inputs_fit(job, err) : NULL;
    if (!fit)
        return -1;
    scan_t scan = {&inputs->spec, fit, job->bench->space, job_input(job, FRAME_ELIGIBLE)};
    int status = shard_cache_visit(job->bench->shards, job, scan_shards, &scan, err);
    if (status == 0)
        g_ptr_array_add(job->outputs, PACKED(candidates_pack, scan.found));
    candidates_destroy(&scan.found);
    return status;
}
