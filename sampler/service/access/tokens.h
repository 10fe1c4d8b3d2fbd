/* Access tokens: how they are made, and their operations. */
#pragma once

#include "sampler/service/operation.h"

enum {
    TOKEN_ID_DIGITS = 12 /* the first of its hash */
};

extern const operation_t *const token_operations[];
/* token_create's parameters, and the optional "project" of the others. */
extern const param_t token_params[], token_scope_param[];

/* What Redis knows a token by, and caller_t's seal. Caller frees. */
char *token_hash(const char *token);
char *token_seal(const char *token);
