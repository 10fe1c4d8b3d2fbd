#pragma once

#include "cartography/strategies/strategy.h"

/* The gap between the two best logits. Several strategies shortlist by it. */
void margin_score(const shard_view_t *view, float *keys);
