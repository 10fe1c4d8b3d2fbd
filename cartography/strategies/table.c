#include "cartography/round/strategy.h"

extern const strategy_t cal_strategy, margin_strategy, random_strategy;

const strategy_t *const strategies[] = {
    &cal_strategy,
    &random_strategy,
    &margin_strategy,
    NULL,
};

const strategy_t *strategy_find(const char *name)
{
    for (const strategy_t *const *strategy = strategies; *strategy; strategy++)
        if (g_strcmp0((*strategy)->name, name) == 0)
            return *strategy;
    return NULL;
}
