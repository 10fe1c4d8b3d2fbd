/* Label Studio sends all the tasks that were selected, or imported, in one body. Such a body is
 * answered some tasks at a time, so that the memory it takes does not grow with it. */
#pragma once

#include "sampler/doors/label_studio/backend.h"
#include "sampler/formats/span.h"

/* The call's answers to the slices of `body`, with their lists joined and their counts added up. */
json_t *slices_answer(const ls_backend_call_t *call, const remote_t *remote, const char *project,
                      span_t body, err_t *err);
