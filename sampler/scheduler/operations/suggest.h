/* The operations on suggestions: storing them, and what to ask a language model next. */
#pragma once

#include "sampler/service/operation.h"

extern const operation_t *const suggestion_operations[];
