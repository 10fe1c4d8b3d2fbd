/* Access tokens: their operations, and the guard that holds every call to them. */
#pragma once

#include "sampler/service/service.h"

extern const operation_t *const token_operations[];
/* token_create's parameters, and the optional "project" of the others. */
extern const param_t token_params[], token_scope_param[];

/* One of the two is NULL. Both are borrowed. */
typedef void token_checked_fn(void *context, const caller_t *caller, const err_t *failure);

/* Finds out whose token this is. Nothing is cached, so a revocation holds at once on every server.
 * NULL, which a door passes only for a peer on this machine, is the admin; "" is refused. `done`
 * runs once, on the loop's thread, perhaps before this returns. */
void token_check(store_t *store, const char *token, token_checked_fn *done, void *context);

/* For service_set_guard. */
service_guard_fn token_guard;
