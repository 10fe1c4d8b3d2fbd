/* The project in Label Studio that batches are pushed into. These block, and give Label Studio's
 * description of it, which the caller owns. */
#pragma once

#include "sampler/doors/label_studio/api.h"
#include "sampler/doors/label_studio/config.h"
#include "sampler/service/remote.h"

/* The one of that `id`. Where that is 0, the one that is named after cartal's `project`, which is
 * created if there is none. */
json_t *ls_project_find(const remote_t *remote, const char *project, ls_api_t *api, int64_t id,
                        err_t *err);

/* The project as it is now. The `classes` that it does not offer are added to a configuration that
 * we wrote. Somebody else's is left alone, and they go to the array `missing` instead. */
json_t *ls_project_offer(ls_api_t *api, int64_t id, const json_t *classes, json_t *missing,
                         err_t *err);
