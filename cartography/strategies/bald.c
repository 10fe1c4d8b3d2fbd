/* BALD (Houlsby et al. 2011): the mutual information between an item's label and the model, which
 * is the entropy of the members' mean less the mean of their entropies. */
#include "cartography/strategies/choose.h"
#include "cartography/strategies/ensemble.h"

static double mutual_information(task_t task, const float *opinions, uint32_t width)
{
    double information = 0;
    for (uint32_t c = 0; c < width; c++) {
        float mean = 0;
        for (size_t m = 0; m < ENSEMBLE_SIZE; m++) {
            mean += opinions[m * width + c] / ENSEMBLE_SIZE;
            information -= choose_entropy(task, &opinions[m * width + c], 1) / ENSEMBLE_SIZE;
        }
        information += choose_entropy(task, &mean, 1);
    }
    return information;
}

static void score(const shard_view_t *view, float *keys)
{
    ensemble_score(view, mutual_information, keys);
}

const strategy_t bald_strategy = {
    .name = "bald",
    .summary = "The items whose labels would tell most about the model",
    .needs_model = true,
    .needs_labels = true,
    .fit = ensemble_fit,
    .open = ensemble_open,
    .close = ensemble_close,
    .score = score,
};
