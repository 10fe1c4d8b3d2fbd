#include "sampler/scheduler/rounds/checkpoints.h"

#include <math.h>

/* Predictions agree trivially after a few labels, so checkpoints lie at least this far apart. */
enum {
    LEAST_LABELS = 10,
    LEAST_PERCENT = 10,
};

int checkpoint_plan(fitting_t *fitting, gauge_t *before, err_t *err)
{
    OWNED(store_reply) *reply =
        store_wait(scheduler_store(fitting->scheduler),
                   &(store_call_t){"checkpoint_last", fitting->project}, err);
    if (!reply)
        return -1;
    int64_t then = params_int(reply->result, "labeled");
    int64_t change = ABS((int64_t)fitting->labels->n - then);
    fitting->gauged = change >= MAX(LEAST_LABELS, then * LEAST_PERCENT / 100);
    unpack_t in = frames_unpack(reply->blobs, 0);
    *before = gauge_unpack(&in);
    return 0;
}

static json_t *rounded(double value)
{
    return isfinite(value) ? json_real(round(value * 1e4) / 1e4) : NULL;
}

int checkpoint_add(const fitting_t *fitting, int64_t round, const gauge_t *before,
                   const gauge_t *now, err_t *err)
{
    if (now->n == 0)
        return 0;
    double stability = gauge_stability(before, now, task_parse(fitting->labels->task));
    json_auto_t *args = json_pack("{sI sI so* so*}", "round", (json_int_t)round, "labeled",
                                  (json_int_t)fitting->labels->n, "accuracy",
                                  rounded(now->accuracy), "stability", rounded(stability));
    g_autoptr(GPtrArray) blobs = frames_new();
    g_ptr_array_add(blobs, PACKED(gauge_pack, now));
    OWNED(store_reply) *reply =
        store_wait(scheduler_store(fitting->scheduler),
                   &(store_call_t){"checkpoint_add", fitting->project, args, blobs}, err);
    return reply ? 0 : -1;
}
