#include "cartography/strategies/random.h"

/* A scan with nothing to score by keeps a uniform sample, which is all that this needs. */
const strategy_t random_strategy = {
    .name = "random",
    .summary = "A uniform sample: the baseline",
    .takes_scores = true,
};
