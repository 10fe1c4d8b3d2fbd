/* The record from which `status` advises on stopping. Blocks: not for the loop's thread. */
#pragma once

#include "cartography/round/gauge.h"
#include "sampler/scheduler/training/fitting.h"

/* Sets fitting->gauged where the labels have changed enough for a new checkpoint, and then gives
 * the last one's gauge, which is empty before the first. */
int checkpoint_plan(fitting_t *fitting, gauge_t *before, err_t *err);
/* Stores a round's gauge, if it has one. */
int checkpoint_add(const fitting_t *fitting, int64_t round, const gauge_t *before,
                   const gauge_t *now, err_t *err);
