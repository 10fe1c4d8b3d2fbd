/* A round's picks where there are suggestions: the texts about which the sources and the project's
 * model disagree or doubt. Some of the strategy's own picks stay, and one in ten is drawn at random
 * to measure the sources. Blocks. */
#pragma once

#include "sampler/scheduler/rounds/picking.h"
#include "sampler/scheduler/training/project_model.h"

/* Whether a source is credible, and the strategy is one that asks for doubtful texts or for one
 * class.
 */
bool doubts_apply(const picking_t *picking, const project_model_t *model);
/* Rewrites the picking's ranking. */
int doubts_rerank(picking_t *picking, const project_model_t *model, err_t *err);
/* Says so in round_publish's arguments. `groups` are the ranking's. */
void doubts_publish(const picking_t *picking, GBytes *groups, json_t *args);
