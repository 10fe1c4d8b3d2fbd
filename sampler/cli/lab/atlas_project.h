/* The map of a project's labels as they are now, or the map that --round kept. */
#pragma once

#include "sampler/console/command.h"
#include "sampler/local/map/atlas.h"

atlas_t *atlas_of_project(const args_t *args, err_t *err);
