/* What the operator of a server allows its callers. Each limit is off at 0 or when empty. */
#pragma once

#include "proto/params.h"

enum {
    POLICY_MAX_MODELS = 64,
    POLICY_LONGEST_TTL = 1000 * 1000 * 1000, /* seconds: 31 years */
};

typedef struct {
    int64_t max_leases;    /* that one annotator may hold in one project at once */
    int64_t max_lease_ttl; /* seconds */
    int64_t token_ttl;     /* seconds, for a new token that names none */
    double rate_limit;     /* calls a second, for each token */
    const char *allow_encoder[POLICY_MAX_MODELS + 1], *allow_learner[POLICY_MAX_MODELS + 1];
} policy_t;

/* The server's options, for params_bind. */
extern const param_t policy_params[];

/* Fails with ERR_DENIED where `options` has an "encoder" or a "learner" that is not allowed. */
int policy_check_models(const policy_t *self, const json_t *options, err_t *err);
