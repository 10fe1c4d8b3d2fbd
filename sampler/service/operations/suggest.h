/* The operation that stores other models' labels. */
#pragma once

#include "sampler/service/operation.h"

enum {
    SUGGESTIONS_PER_CALL = 1000
};

extern const operation_t suggest_operation;
/* One required parameter, "source". */
extern const param_t suggestion_source_param[];
/* Refuses a name that no source can have, and a project whose task has no classes. Returns what the
 * store's function "sources" gives. Blocks. */
json_t *suggest_open(const call_t *call, err_t *err);
