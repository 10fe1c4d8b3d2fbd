/* All strategies. */
#pragma once

#include "cartography/strategies/strategy.h"

/* NULL-terminated. */
extern const strategy_t *const strategies[];
/* NULL for an unknown name. */
const strategy_t *strategy_find(const char *name);
