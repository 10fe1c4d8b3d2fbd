/* Kills Redis, the server and the workers at random, while a crowd labels and rounds run. */
#pragma once

#include "tests/support/crowd.h"

typedef struct {
    uint64_t seed;
    size_t kills;
    /* Of a Redis that the test runs. NULL for the server's own, whose log is then also rewritten
     * now and then; that cannot be sanitized, since the server is preloaded too. */
    const char *redis_options;
    bool always_slow; /* the disk, at a kill */
} crash_plan_t;

/* A third of the kills hit each kind of process, and at least half of those of Redis and of the
 * server come while the disk is slow. */
audit_t crashes_run(const crash_plan_t *plan);
