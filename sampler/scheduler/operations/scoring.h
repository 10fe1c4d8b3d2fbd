/* Scores any item with a project's latest round. It runs in the server, so that it never waits
 * behind a round. */
#pragma once

#include "sampler/scheduler/scheduler.h"
#include "sampler/service/operation.h"

/* The operation `predict`. Blocks. */
json_t *scoring_predict(call_t *call, err_t *err);
