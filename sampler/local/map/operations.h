/* Data maps as operations of the service. */
#pragma once

#include "sampler/service/operation.h"

extern const operation_t *const map_operations[];
