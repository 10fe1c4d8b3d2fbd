/* What the operator of a server allows its callers. Each limit is off at 0 or NULL. */
#pragma once

#include "proto/params.h"

typedef struct {
    int64_t max_leases;    /* that one annotator may hold in one project at once */
    int64_t max_lease_ttl; /* seconds */
} policy_t;
