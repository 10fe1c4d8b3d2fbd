/* Query by committee (Seung et al. 1992), with bagging: the entropy of the members' votes, or the
 * spread of their scores. */
#include "cartography/learn/outputs.h"
#include "cartography/stats/describe.h"
#include "cartography/strategies/choose.h"
#include "cartography/strategies/ensemble.h"

static double spread(const float *opinions)
{
    double scores[ENSEMBLE_SIZE];
    for (size_t m = 0; m < ENSEMBLE_SIZE; m++)
        scores[m] = opinions[m];
    return stats_deviation(scores, ENSEMBLE_SIZE);
}

static double vote_entropy(task_t task, const float *opinions, uint32_t width)
{
    if (task == TASK_REGRESS)
        return spread(opinions);
    uint32_t best[ENSEMBLE_SIZE];
    for (size_t m = 0; m < ENSEMBLE_SIZE; m++)
        best[m] = outputs_best(opinions + m * width, width);
    double entropy = 0;
    for (uint32_t c = 0; c < width; c++) {
        unsigned votes = 0;
        for (size_t m = 0; m < ENSEMBLE_SIZE; m++)
            votes += task == TASK_CLASSIFY ? best[m] == c : opinions[m * width + c] > 0.5f;
        entropy += choose_entropy(task, &(float){(float)votes / ENSEMBLE_SIZE}, 1);
    }
    return entropy;
}

static void score(const shard_view_t *view, float *keys)
{
    ensemble_score(view, vote_entropy, keys);
}

const strategy_t committee_strategy = {
    .name = "committee",
    .summary = "The items on which five bagged models disagree most",
    .needs_model = true,
    .needs_labels = true,
    .takes_scores = true,
    .fit = ensemble_fit,
    .open = ensemble_open,
    .close = ensemble_close,
    .score = score,
};
