/* The operation "guidelines": a project's Markdown as steps from which a page builds its elements.
 * No HTML is passed on, so there is none to sanitize. */
#pragma once

#include "sampler/service/operation.h"

extern const operation_t *const web_operations[];
