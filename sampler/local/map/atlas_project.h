/* The map of a project, for any door. */
#pragma once

#include "sampler/local/map/atlas.h"
#include "sampler/service/remote.h"

/* Of its labels as they are now; or, where the options name a "round", the map that it kept. */
atlas_t *atlas_of_project(const remote_t *remote, const char *project, const json_t *options,
                          const progress_t *progress, err_t *err);
