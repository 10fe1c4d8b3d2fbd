/* Agreement among the votes in files. */
#pragma once

#include "cartography/base/err.h"
#include "cartography/base/progress.h"

#include <jansson.h>

/* As agreement_measure, with `conflicts`. `paths` ends with NULL. `options` holds read_params, and
 * perhaps "task" and "order". Rows that name no annotator are those of their file's name. */
json_t *vote_files_agreement(const char *const *paths, const json_t *options,
                             const progress_t *progress, err_t *err);
