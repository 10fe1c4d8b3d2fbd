/* The operations on workers, jobs and rounds. docs/protocol.md describes the workers' own. */
#pragma once

#include "sampler/service/operation.h"

extern const operation_t *const job_operations[];
extern const operation_t *const model_operations[];
extern const operation_t *const round_operations[];
/* What workers read of a pool, and what the latest round makes of any item. */
extern const operation_t *const pool_operations[];
extern const operation_t round_map_operation; /* one of round_operations */

/* The parameters of `rounds`, beside the project. */
extern const param_t round_list_params[];

/* The finished data set, and its parameter "split". */
extern const operation_t *const completion_operations[];
extern const param_t split_param[];
