/* The record from which `status` advises on stopping. Blocks: not for the loop's thread. */
#pragma once

#include "sampler/scheduler/training/fitting.h"

/* The last checkpoint. */
typedef struct {
    gauge_t gauge; /* empty before the first */
    bool is_due;   /* the labels have changed enough for another */
} checkpoint_t;

int checkpoint_read(const fitting_t *fitting, checkpoint_t *last, err_t *err);
/* The next one's figures as a new object, or NULL where the gauge is empty. */
json_t *checkpoint_describe(const fitting_t *fitting, const checkpoint_t *last, const gauge_t *now);
