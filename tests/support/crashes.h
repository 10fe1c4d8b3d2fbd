/* Kills Redis, the server and the workers at random, while a crowd labels and rounds run. */
#pragma once

#include "tests/support/crowd.h"

typedef struct {
    uint64_t seed;
    size_t kills;
    const char *redis_options;
} crash_plan_t;

/* A third of the kills hit each kind of process, and half of those of Redis and of the server
 * come while the disk is slow. */
audit_t crashes_run(const crash_plan_t *plan);
