/* The baseline, and what stands in for a strategy that cannot work. */
#pragma once

#include "cartography/strategies/strategy.h"

extern const strategy_t random_strategy;
