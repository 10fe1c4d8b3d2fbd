/* All three steps in one process. */
#include "cartography/round/round.h"

scan_shard_t *round_shards(const pool_t *pool, const bool *eligible)
{
    size_t bitmap_bytes = pool->n / 8 + pool->n_shards + 1;
    scan_shard_t *shards = g_malloc0(pool->n_shards * sizeof *shards + bitmap_bytes);
    uint8_t *bitmap = (uint8_t *)(shards + pool->n_shards);
    for (size_t s = 0; s < pool->n_shards; s++) {
        size_t first = pool->first_rows[s], n = pool->shards[s]->n;
        for (size_t i = 0; eligible && i < n; i++)
            bitmap[i / 8] |= (uint8_t)(eligible[first + i] << i % 8);
        shards[s] = (scan_shard_t){pool->shards[s], (uint32_t)first, eligible ? bitmap : NULL};
        bitmap += (n + 7) / 8;
    }
    return shards;
}

ranking_t *round_run(const round_spec_t *spec, const examples_t *labeled, const local_pool_t *pool,
                     const learner_t *learner, fit_t **fit_out, err_t *err)
{
    round_spec_t lean = *spec;
    lean.picks_only = !fit_out;
    OWNED(fit) *fit = round_fit(&lean, labeled, learner, err);
    if (!fit)
        return NULL;
    g_autofree scan_shard_t *shards = round_shards(pool->pool, pool->eligible);
    OWNED(candidates) *candidates =
        round_scan(spec, fit, pool->pool->space, shards, pool->pool->n_shards);
    if (learner && learner->reads_texts) {
        strings_t *texts = candidates->head->texts = strings_new();
        for (size_t i = 0; i < candidates->head->rows->n; i++)
            strings_add(texts, pool->text_of(pool->context, candidates->ranked[i].row));
    }
    ranking_t *ranking = round_select(spec, fit, labeled, candidates, learner, err);
    if (ranking && fit_out)
        *fit_out = g_steal_pointer(&fit);
    return ranking;
}
