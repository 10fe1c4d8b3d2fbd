/* The second step of a round: from a model and shards to a bounded set of candidates. */
#include "cartography/base/parallel.h"
#include "cartography/base/rng.h"
#include "cartography/learn/scorer.h"
#include "cartography/round/best.h"
#include "cartography/round/round.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    best_t ranked, drawn, watched;
    uint64_t eligible;
} lane_t;

typedef struct {
    shard_view_t view; /* without a shard */
    scorer_t *scorer;
    void *state;
    const scan_shard_t *shards;
    lane_t *lanes;
} scan_t;

static scan_t scan_open(const round_spec_t *spec, const fit_t *fit, const space_t *space)
{
    const strategy_t *strategy = fit->strategy;
    void *state = strategy->open ? strategy->open(fit, space) : NULL;
    return (scan_t){
        .view = {.spec = spec, .fit = fit, .space = space, .state = state},
        .scorer = strategy->score && fit->model ? scorer_new(fit->model, space) : NULL,
        .state = state,
    };
}

static void scan_close(scan_t *self)
{
    scorer_destroy(&self->scorer);
    if (self->view.fit->strategy->close)
        self->view.fit->strategy->close(self->state);
}

static void compute_keys(const scan_t *self, features_t *shard, float *keys)
{
    shard_view_t view = self->view;
    features_prepare(shard, view.space);
    g_autofree float *outputs = NULL;
    if (self->scorer) {
        outputs = g_new(float, shard->n *view.fit->model->width);
        scorer_apply(self->scorer, shard, outputs);
    }
    view.shard = shard;
    view.outputs = outputs;
    if (view.fit->strategy->score)
        view.fit->strategy->score(&view, keys);
    for (size_t i = 0; i < shard->n; i++) {
        if (!view.fit->strategy->score)
            keys[i] = 0;
        if (features_blank(shard, view.space, i) || !isfinite(keys[i]))
            keys[i] = INFINITY;
    }
}

void round_keys(const round_spec_t *spec, const fit_t *fit, const space_t *space, features_t *shard,
                float *keys)
{
    scan_t scan = scan_open(spec, fit, space);
    compute_keys(&scan, shard, keys);
    scan_close(&scan);
}

static inline void offer(best_t *best, const scan_shard_t *shard, size_t i, float key,
                         uint64_t seed)
{
    if (key > best->worst.key)
        return;
    uint64_t fingerprint = shard->features->fingerprints[i], draw = rng_mix(seed, fingerprint);
    if (key < best->worst.key || draw <= best->worst.draw)
        best_offer(best, &(candidate_t){fingerprint, draw, key, shard->first_row + (uint32_t)i}, 1);
}

static void scan_shard(void *context, size_t s, unsigned lane_number)
{
    const scan_t *self = context;
    const scan_shard_t *shard = &self->shards[s];
    /* A copy, because lanes that share a cache line would slow each other. */
    lane_t lane = self->lanes[lane_number];
    uint64_t seed = self->view.fit->seed;
    g_autofree float *keys = g_new(float, shard->features->n);
    compute_keys(self, shard->features, keys);
    for (size_t i = 0; i < shard->features->n; i++) {
        if (shard->eligible && !(shard->eligible[i / 8] >> i % 8 & 1))
            continue;
        lane.eligible++;
        offer(&lane.ranked, shard, i, keys[i], seed);
        /* Another seed, or a top-up would favor the rows that a tie has let into the head. */
        float level = isfinite(keys[i]) ? 0 : INFINITY;
        offer(&lane.drawn, shard, i, level, ~seed);
        offer(&lane.watched, shard, i, level, GAUGE_SEED);
    }
    self->lanes[lane_number] = lane;
}

static void absorb(best_t *self, best_t *other)
{
    size_t n;
    g_autofree candidate_t *candidates = best_finish(other, &n);
    best_offer(self, candidates, n);
}

static int compare_first_rows(const void *a, const void *b)
{
    const scan_shard_t *x = a, *y = b;
    return (x->first_row > y->first_row) - (x->first_row < y->first_row);
}

static int locate_row(const void *row, const void *element)
{
    const scan_shard_t *shard = element;
    uint32_t wanted = *(const uint32_t *)row;
    return wanted < shard->first_row ? -1 : wanted - shard->first_row >= shard->features->n;
}

/* The features of the first `most` candidates, up to the first blank one. */
static examples_t *expand(const candidate_t *candidates, size_t most, const space_t *space,
                          const scan_shard_t *shards, size_t n_shards)
{
    examples_t *head = g_new(examples_t, 1);
    *head = (examples_t){space_rows(space), g_new(uint64_t, most)};
    if (most == 0)
        return head;
    g_autofree scan_shard_t *sorted = g_memdup2(shards, n_shards * sizeof *shards);
    qsort(sorted, n_shards, sizeof *sorted, compare_first_rows);
    for (size_t i = 0; i < most && isfinite(candidates[i].key); i++) {
        const candidate_t *candidate = &candidates[i];
        const scan_shard_t *shard =
            bsearch(&candidate->row, sorted, n_shards, sizeof *sorted, locate_row);
        uint32_t within = candidate->row - shard->first_row;
        features_expand(shard->features, space, &within, 1, head->rows);
        head->fingerprints[i] = candidate->fingerprint;
    }
    return head;
}

candidates_t *round_scan(const round_spec_t *spec, const fit_t *fit, const space_t *space,
                         const scan_shard_t *shards, size_t n_shards)
{
    unsigned n_lanes = parallel_threads();
    g_autofree lane_t *lanes = g_new(lane_t, n_lanes);
    for (unsigned lane = 0; lane < n_lanes; lane++)
        lanes[lane] = (lane_t){best_start(fit->quota.ranked), best_start(fit->quota.drawn),
                               best_start(fit->quota.watched), 0};
    scan_t scan = scan_open(spec, fit, space);
    scan.shards = shards;
    scan.lanes = lanes;
    parallel_for(n_shards, scan_shard, &scan);
    scan_close(&scan);

    for (unsigned lane = 1; lane < n_lanes; lane++) {
        absorb(&lanes[0].ranked, &lanes[lane].ranked);
        absorb(&lanes[0].drawn, &lanes[lane].drawn);
        absorb(&lanes[0].watched, &lanes[lane].watched);
        lanes[0].eligible += lanes[lane].eligible;
    }
    candidates_t *candidates = g_new0(candidates_t, 1);
    candidates->eligible = lanes[0].eligible;
    candidates->ranked = best_finish(&lanes[0].ranked, &candidates->n_ranked);
    candidates->drawn = best_finish(&lanes[0].drawn, &candidates->n_drawn);
    candidates->head = expand(candidates->ranked, MIN(candidates->n_ranked, fit->quota.expanded),
                              space, shards, n_shards);
    candidates->sample = expand(candidates->drawn, MIN(candidates->n_drawn, fit->quota.sampled),
                                space, shards, n_shards);
    size_t n_watched;
    g_autofree candidate_t *watched = best_finish(&lanes[0].watched, &n_watched);
    OWNED(examples) *stop_set = expand(watched, n_watched, space, shards, n_shards);
    candidates->gauge = gauge_read(fit->model, fit->task, spec->classes, stop_set);
    return candidates;
}
