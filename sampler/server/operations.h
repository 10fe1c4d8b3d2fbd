/* Every operation that a server offers. */
#pragma once

#include "sampler/service/operation.h"

extern const operation_list_t operation_lists[];
const operation_t *operation_find(const char *name);
