/* What a finished round says of itself. Blocks: not for the loop's thread. */
#pragma once

#include "sampler/scheduler/rounds/picking.h"

/* A new object with those of round_show's keys that the picking decides. */
json_t *record_describe(const picking_t *picking, err_t *err);
