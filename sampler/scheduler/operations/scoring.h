/* Scores any item with a project's latest round. It runs in the server, so that it never waits
 * behind a round. */
#pragma once

#include "sampler/scheduler/scheduler.h"

/* The operation `predict`. Blocks. */
json_t *scoring_predict(call_t *call, err_t *err);

void round_model_destroy(round_model_t **self_p);
