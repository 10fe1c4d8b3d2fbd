/* Adds items to a project: parts are staged, and a commit adds all of them or none.
 * Everything here blocks: not for the loop's thread. */
#pragma once

#include "sampler/store/staged.h"

/* Adds parts 0 to n_parts - 1, creating the project with `task` (or NULL) if need be, and returns
 * the summary. While that says "pending", labels are still being cast: call again. Calling again is
 * always safe. */
json_t *import_commit(const upload_t *upload, size_t n_parts, const char *task, err_t *err);
