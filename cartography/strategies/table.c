#include "cartography/strategies/table.h"

extern const strategy_t cal_strategy;
extern const strategy_t random_strategy;
extern const strategy_t margin_strategy;
extern const strategy_t least_confidence_strategy;
extern const strategy_t entropy_strategy;
extern const strategy_t bald_strategy;
extern const strategy_t committee_strategy;
extern const strategy_t badge_strategy;
extern const strategy_t contrastive_strategy;
extern const strategy_t dal_strategy;
extern const strategy_t coreset_strategy;
extern const strategy_t typiclust_strategy;
extern const strategy_t probcover_strategy;
extern const strategy_t relevance_strategy;
extern const strategy_t keywords_strategy;
extern const strategy_t cal_paper_strategy;

const strategy_t *const strategies[] = {
    &cal_strategy,              //
    &random_strategy,           //
    &margin_strategy,           //
    &least_confidence_strategy, //
    &entropy_strategy,          //
    &bald_strategy,             //
    &committee_strategy,        //
    &badge_strategy,            //
    &contrastive_strategy,      //
    &dal_strategy,              //
    &coreset_strategy,          //
    &typiclust_strategy,        //
    &probcover_strategy,        //
    &relevance_strategy,        //
    &keywords_strategy,         //
    &cal_paper_strategy,        //
    NULL,
};

const strategy_t *strategy_find(const char *name)
{
    for (const strategy_t *const *strategy = strategies; *strategy; strategy++)
        if (g_strcmp0((*strategy)->name, name) == 0)
            return *strategy;
    return NULL;
}
