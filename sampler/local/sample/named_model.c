#include "sampler/local/sample/named_model.h"

#include "cartography/base/rng.h"
#include "cartography/blend/blend.h"
#include "cartography/features/fingerprint_set.h"
#include "cartography/model/labeler.h"

/* The first row of each text, in a random order. */
static GArray *different_rows(const pool_t *pool)
{
    OWNED(fingerprint_set) *seen = fingerprint_set_new(pool->n);
    g_autofree bool *is_first = g_new0(bool, pool->n + 1);
    for (size_t s = 0; s < pool->n_shards; s++)
        fingerprint_set_add(seen, pool->shards[s]->fingerprints, pool->shards[s]->n, NULL,
                            is_first + pool->first_rows[s]);
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1);
    for (uint32_t row = 0; row < pool->n; row++)
        if (is_first[row])
            g_array_append_val(rows, row);
    rng_t rng = rng_seeded(0, "pool sample");
    rng_shuffle(&rng, (uint32_t *)rows->data, rows->len);
    return rows;
}

int named_model_train(const dataset_t *dataset, uint64_t seed, linear_t **model, err_t *err)
{
    *model = NULL;
    if (!dataset->names)
        return 0;
    g_autoptr(GArray) rows = different_rows(dataset->pool);
    size_t n = MIN(rows->len, BLEND_POOL_ROWS);
    OWNED(examples) *sample = examples_from_pool(dataset->pool, (uint32_t *)rows->data, n, NULL);
    labeler_input_t input = {.labeled = dataset->examples,
                             .skipped = dataset->skipped,
                             .pool = sample,
                             .beyond_pool = 1 - (float)n / (float)MAX(rows->len, 1),
                             .names = dataset->names,
                             .seed = seed};
    OWNED(labeler) *labeler = labeler_train(&input, err);
    if (!labeler)
        return -1;
    *model = labeler_scan_model(labeler);
    return 0;
}
