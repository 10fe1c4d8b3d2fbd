#include "sampler/scheduler/rounds/checkpoints.h"

#include <math.h>

/* Predictions agree trivially after a few labels, so checkpoints lie at least this far apart. */
enum {
    LEAST_LABELS = 10,
    LEAST_PERCENT = 10,
};

int checkpoint_read(const fitting_t *fitting, checkpoint_t *last, err_t *err)
{
    const errand_t *errand = &fitting->view->errand;
    OWNED(store_reply) *reply = store_wait(
        errand->workshop->store, &(store_call_t){"checkpoint_last", errand->project}, err);
    if (!reply)
        return -1;
    int64_t then = params_int(reply->result, "labeled");
    int64_t change = ABS((int64_t)fitting->labels->n - then);
    unpack_t in = frames_unpack(reply->blobs, 0);
    *last = (checkpoint_t){.gauge = gauge_unpack(&in),
                           .is_due = change >= MAX(LEAST_LABELS, then * LEAST_PERCENT / 100)};
    return 0;
}

static json_t *rounded(double value)
{
    return isfinite(value) ? json_real(round(value * 1e4) / 1e4) : NULL;
}

json_t *checkpoint_describe(const fitting_t *fitting, const checkpoint_t *last, const gauge_t *now)
{
    if (now->n == 0)
        return NULL;
    double stability = gauge_stability(&last->gauge, now, fitting->task);
    return json_pack("{sI so* so* so*}", "labeled", (json_int_t)fitting->labels->n, "accuracy",
                     rounded(now->accuracy), "stability", rounded(stability), "one_answer",
                     gauge_varies(now, fitting->task) ? NULL : json_true());
}
