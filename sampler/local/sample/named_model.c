#include "sampler/local/sample/named_model.h"

#include "cartography/base/rng.h"
#include "cartography/blend/blend.h"
#include "cartography/model/labeler.h"
#include "sampler/local/sample/partial_round.h"

static examples_t *draw_sample(const dataset_t *dataset)
{
    g_autofree uint32_t *rows = g_new(uint32_t, dataset->n_different + 1);
    size_t n = 0;
    for (uint32_t row = 0; row < dataset->pool->n; row++)
        if (dataset->is_first[row])
            rows[n++] = row;
    rng_t rng = rng_seeded(0, "pool sample");
    rng_shuffle(&rng, rows, n);
    return examples_from_pool(dataset->pool, rows, MIN(n, BLEND_POOL_ROWS), NULL);
}

int named_model_train(const dataset_t *dataset, uint64_t seed, const progress_t *progress,
                      linear_t **model, err_t *err)
{
    *model = NULL;
    if (!dataset->names)
        return 0;
    OWNED(examples) *sample = dataset->partial_space ? partial_round_sample(dataset, progress, err)
                                                     : draw_sample(dataset);
    if (!sample)
        return -1;
    float share = (float)sample->rows->n / (float)MAX(dataset->n_different, 1);
    labeler_input_t input = {.labeled = dataset->examples,
                             .skipped = dataset->skipped,
                             .pool = sample,
                             .beyond_pool = 1 - share,
                             .names = dataset->names,
                             .seed = seed};
    OWNED(labeler) *labeler = labeler_train(&input, err);
    if (!labeler)
        return -1;
    *model = labeler_scan_model(labeler);
    return 0;
}
