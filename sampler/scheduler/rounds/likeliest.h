/* The classes that `next` may show with the first picks of a ranking. See likeliest.lua. Blocks. */
#pragma once

#include "sampler/scheduler/rounds/picking.h"
#include "sampler/scheduler/training/project_model.h"

/* A new array that has, in turn, a group and the JSON text of its classes' names. They are those of
 * `model` or, where that is NULL, of the round's own. `groups` are the ranking's. */
json_t *likeliest_list(const picking_t *picking, const project_model_t *model, GBytes *groups,
                       err_t *err);
