/* The answer to Label Studio's call for predictions.
 *
 * Its Data Manager shows, and sorts by, the mean score of those of a task's predictions whose
 * version is the backend's title. So that is their version, and earlier ones must not blur the
 * mean. */
#pragma once

#include "sampler/service/remote.h"

/* The version that setup reports. Label Studio asks again for tasks that have no prediction of it.
 */
json_t *predictions_version(const json_t *status_or_scores);
/* {results}, one for each of the body's tasks. Blocks. */
json_t *predictions_answer(const remote_t *remote, const char *project, const json_t *body,
                           err_t *err);
