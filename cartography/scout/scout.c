#include "cartography/scout/scout.h"

#include "cartography/base/parallel.h"
#include "cartography/base/rng.h"
#include "cartography/learn/scorer.h"
#include "cartography/learn/task.h"
#include "cartography/round/best.h"

#include <math.h>

enum {
    SAMPLE_SEED = 2
};

scout_t *scout_new(linear_t *student)
{
    scout_t *self = g_new(scout_t, 1);
    *self =
        (scout_t){.student = student, .n_lists = LIST_OF_CLASS + (student ? student->width : 0)};
    self->wanted = g_new0(uint32_t, self->n_lists);
    return self;
}

void scout_destroy(scout_t **self_p)
{
    g_autofree scout_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    fit_destroy(&self->fit);
    linear_destroy(&self->student);
    g_free(self->wanted);
}

void scout_pack(const scout_t *self, GByteArray *out)
{
    pack_u32(out, self->student != NULL);
    if (self->student)
        linear_pack(self->student, out);
    pack_u32(out, self->fit != NULL);
    if (self->fit)
        fit_pack(self->fit, out);
    pack_u64(out, self->seed);
    pack_u32(out, self->task);
    pack_u32(out, self->seeks_members);
    pack_array(out, self->wanted, self->n_lists, sizeof *self->wanted);
}

scout_t *scout_unpack(unpack_t *in)
{
    OWNED(scout) *self = scout_new(unpack_u32(in) ? linear_unpack(in) : NULL);
    self->fit = unpack_u32(in) ? fit_unpack(in) : NULL;
    self->seed = unpack_u64(in);
    uint32_t task = unpack_u32(in);
    self->task = (task_t)MIN(task, TASK_REGRESS);
    self->seeks_members = unpack_u32(in);
    unpack_into(in, self->wanted, self->n_lists * sizeof *self->wanted);
    return unpack_require(in, task <= TASK_REGRESS) ? g_steal_pointer(&self) : NULL;
}

bool scout_matches(const scout_t *self, const space_t *ngrams)
{
    const linear_t *student = self->student;
    if (!student && !self->fit)
        return true;
    return ngrams && ngrams->sparse == SPARSE_NGRAMS && !ngrams->dense_dim &&
           (!student || (!student->dense_dim && student->sparse_dim == SPARSE_COLUMNS)) &&
           (!self->fit || fit_matches(self->fit, ngrams));
}

typedef struct {
    const scout_t *scout;
    const space_t *ngrams;
    const scorer_t *scorer; /* the student's, or NULL */
    const scan_shard_t *shards;
    best_t **lanes;     /* the lists of each */
    uint64_t *eligible; /* for each lane */
} search_t;

static inline void offer(best_t *best, candidate_t candidate, float key, uint64_t seed)
{
    if (!(key <= best->worst.key))
        return;
    candidate.key = key;
    candidate.draw = rng_mix(seed, candidate.fingerprint);
    if (key < best->worst.key || candidate.draw <= best->worst.draw)
        best_offer(best, &candidate, 1);
}

static void offer_to_classes(const scout_t *scout, best_t *lists, candidate_t candidate,
                             const float *outputs)
{
    uint32_t width = scout->student->width;
    bool has_rivals = !task_type(scout->task)->several && width > 1;
    contest_t top = has_rivals ? task_type(scout->task)->contest(outputs, width) : (contest_t){0};
    for (uint32_t c = 0; c < width; c++) {
        float rival = has_rivals ? outputs[c == top.first ? top.second : top.first] : 0;
        float lead = outputs[c] - rival;
        offer(&lists[c], candidate, scout->seeks_members ? -lead : fabsf(lead), scout->seed);
    }
}

static void search_shard(void *context, size_t s, unsigned lane)
{
    const search_t *self = context;
    const scout_t *scout = self->scout;
    const scan_shard_t *shard = &self->shards[s];
    features_t *features = shard->features;
    size_t width = self->scorer ? scout->student->width : 0, eligible = 0;
    g_autofree float *outputs = g_new(float, features->n *width + 1);
    if (self->scorer) {
        features_prepare(features, self->ngrams);
        scorer_apply(self->scorer, features, outputs);
    }
    best_t *lists = self->lanes[lane];
    for (size_t i = 0; i < features->n; i++) {
        if (shard->eligible && !(shard->eligible[i / 8] >> i % 8 & 1))
            continue;
        eligible++;
        candidate_t candidate = {.fingerprint = features->fingerprints[i],
                                 .row = shard->first_row + (uint32_t)i};
        offer(&lists[LIST_SAMPLE], candidate, 0, SAMPLE_SEED);
        offer(&lists[LIST_DRAWN], candidate, 0, ~scout->seed);
        if (!scout->fit)
            offer(&lists[LIST_RANKED], candidate, 0, scout->seed);
        if (self->scorer && !features_blank(features, self->ngrams, i))
            offer_to_classes(scout, lists + LIST_OF_CLASS, candidate, outputs + i * width);
    }
    self->eligible[lane] += eligible;
}

static finds_t *finds_new(uint32_t n_lists)
{
    finds_t *self = g_new(finds_t, 1);
    *self = (finds_t){.n_lists = n_lists,
                      .lengths = g_new0(size_t, n_lists),
                      .lists = g_new0(candidate_t *, n_lists)};
    return self;
}

static void rank_by_fit(finds_t *finds, const scout_t *scout, const round_spec_t *spec,
                        const space_t *ngrams, const scan_shard_t *shards, size_t n_shards)
{
    fit_t fit = *scout->fit;
    fit.quota = (quota_t){.ranked = scout->wanted[LIST_RANKED]};
    OWNED(candidates) *found = round_scan(spec, &fit, ngrams, shards, n_shards);
    g_free(finds->lists[LIST_RANKED]);
    finds->lists[LIST_RANKED] = g_steal_pointer(&found->ranked);
    finds->lengths[LIST_RANKED] = found->n_ranked;
}

finds_t *scout_run(const scout_t *self, const round_spec_t *spec, const space_t *ngrams,
                   const scan_shard_t *shards, size_t n_shards)
{
    unsigned n_lanes = parallel_threads();
    g_autofree best_t **lanes = g_new(best_t *, n_lanes);
    g_autofree uint64_t *eligible = g_new0(uint64_t, n_lanes);
    for (unsigned lane = 0; lane < n_lanes; lane++) {
        lanes[lane] = g_new(best_t, self->n_lists);
        for (size_t list = 0; list < self->n_lists; list++)
            lanes[lane][list] = best_start(self->wanted[list]);
    }
    OWNED(scorer) *scorer = self->student ? scorer_new(self->student, ngrams) : NULL;
    search_t search = {.scout = self,
                       .ngrams = ngrams,
                       .scorer = scorer,
                       .shards = shards,
                       .lanes = lanes,
                       .eligible = eligible};
    parallel_for(n_shards, search_shard, &search);

    finds_t *all = NULL;
    for (unsigned lane = 0; lane < n_lanes; lane++) {
        finds_t *part = finds_new(self->n_lists);
        part->eligible = eligible[lane];
        for (size_t list = 0; list < self->n_lists; list++)
            part->lists[list] = best_finish(&lanes[lane][list], &part->lengths[list]);
        finds_absorb(&all, part, self);
        g_free(lanes[lane]);
    }
    if (all && self->fit)
        rank_by_fit(all, self, spec, ngrams, shards, n_shards);
    return all;
}

finds_t *scout_pool(const scout_t *self, const round_spec_t *spec, const pool_t *pool,
                    const bool *eligible)
{
    g_autofree scan_shard_t *shards = round_shards(pool, eligible);
    return scout_run(self, spec, pool->space, shards, pool->n_shards);
}

void finds_destroy(finds_t **self_p)
{
    g_autofree finds_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    for (size_t list = 0; list < self->n_lists; list++)
        g_free(self->lists[list]);
    g_free(self->lists);
    g_free(self->lengths);
}

void finds_absorb(finds_t **all, finds_t *part, const scout_t *scout)
{
    finds_t *self = *all;
    if (!self) {
        *all = part;
        return;
    }
    self->eligible += part->eligible;
    for (size_t list = 0; list < self->n_lists; list++) {
        best_t best = best_start(scout->wanted[list]);
        best_offer(&best, self->lists[list], self->lengths[list]);
        best_offer(&best, part->lists[list], part->lengths[list]);
        g_free(self->lists[list]);
        self->lists[list] = best_finish(&best, &self->lengths[list]);
    }
    finds_destroy(&part);
}

uint32_t *finds_rows(const finds_t *self, uint32_t list)
{
    uint32_t *rows = g_new(uint32_t, self->lengths[list] + 1);
    for (size_t i = 0; i < self->lengths[list]; i++)
        rows[i] = self->lists[list][i].row;
    return rows;
}

void finds_pack(const finds_t *self, GByteArray *out)
{
    pack_u64(out, self->eligible);
    pack_u32(out, self->n_lists);
    for (size_t list = 0; list < self->n_lists; list++) {
        pack_u32(out, (uint32_t)self->lengths[list]);
        pack_array(out, self->lists[list], self->lengths[list], sizeof(candidate_t));
    }
}

finds_t *finds_unpack(unpack_t *in)
{
    uint64_t eligible = unpack_u64(in);
    uint32_t n_lists = unpack_u32(in);
    if (!unpack_require(in, n_lists <= LIST_OF_CLASS + TARGETS_MAX_WIDTH))
        return NULL;
    OWNED(finds) *self = finds_new(n_lists);
    self->eligible = eligible;
    for (size_t list = 0; list < n_lists; list++) {
        self->lengths[list] = unpack_u32(in);
        self->lists[list] = unpack_array(in, self->lengths[list], sizeof(candidate_t));
    }
    return in->failed ? NULL : g_steal_pointer(&self);
}

int finds_check(const finds_t *self, const scout_t *scout, const question_t *question, err_t *err)
{
    if (self->n_lists != scout->n_lists || self->eligible > question->n_rows)
        return err_set(err, ERR_INPUT, "a worker's finds are not those of its scout");
    for (size_t list = 0; list < self->n_lists; list++)
        if (candidates_check_list(self->lists[list], self->lengths[list],
                                  MIN(scout->wanted[list], self->eligible), question, err) < 0)
            return -1;
    return 0;
}
