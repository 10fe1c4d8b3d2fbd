/* The operations on workers, jobs and rounds. docs/protocol.md describes the workers' own. */
#pragma once

#include "sampler/service/operation.h"

extern const operation_t *const job_operations[];
