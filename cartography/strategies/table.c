#include "cartography/round/strategy.h"

extern const strategy_t cal_strategy, random_strategy, margin_strategy, least_confidence_strategy,
    entropy_strategy, bald_strategy, committee_strategy, badge_strategy, contrastive_strategy,
    dal_strategy, coreset_strategy, typiclust_strategy, probcover_strategy, relevance_strategy,
    cal_paper_strategy;

const strategy_t *const strategies[] = {
    &cal_strategy,         &random_strategy,    &margin_strategy,    &least_confidence_strategy,
    &entropy_strategy,     &bald_strategy,      &committee_strategy, &badge_strategy,
    &contrastive_strategy, &dal_strategy,       &coreset_strategy,   &typiclust_strategy,
    &probcover_strategy,   &relevance_strategy, &cal_paper_strategy, NULL,
};

const strategy_t *strategy_find(const char *name)
{
    for (const strategy_t *const *strategy = strategies; *strategy; strategy++)
        if (g_strcmp0((*strategy)->name, name) == 0)
            return *strategy;
    return NULL;
}
