#include "cartography/model/folds.h"

#include "cartography/base/rng.h"
#include "cartography/learn/outputs.h"
#include "cartography/stats/describe.h"

enum {
    SCORE_STRATA = 10
};

static uint32_t number_of(GHashTable *numbers, const void *key)
{
    void *number;
    if (!g_hash_table_lookup_extended(numbers, key, NULL, &number)) {
        number = GUINT_TO_POINTER(g_hash_table_size(numbers));
        g_hash_table_insert(numbers, (void *)key, number);
    }
    return GPOINTER_TO_UINT(number);
}

uint32_t *groups_from_keys(const strings_t *keys)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t *groups = g_new(uint32_t, keys->n);
    for (size_t i = 0; i < keys->n; i++)
        groups[i] = number_of(numbers, strings_get(keys, i));
    return groups;
}

uint32_t *groups_from_fingerprints(const uint64_t *fingerprints, size_t n)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_int64_hash, g_int64_equal);
    uint32_t *groups = g_new(uint32_t, n);
    for (size_t i = 0; i < n; i++)
        groups[i] = number_of(numbers, &fingerprints[i]);
    return groups;
}

size_t groups_count(const uint32_t *groups, size_t n)
{
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        count = MAX(count, (size_t)groups[i] + 1);
    return count;
}

members_t *members_new(const uint32_t *groups, size_t n)
{
    size_t n_groups = groups_count(groups, n);
    g_autofree size_t *next = g_new0(size_t, n_groups);
    for (size_t i = 0; i < n; i++)
        next[groups[i]]++;
    members_t *self = g_new(members_t, 1);
    *self = (members_t){0, g_new0(size_t, n_groups + 1), g_new0(uint32_t, n)};
    for (size_t group = 0; group < n_groups; group++) {
        size_t size = next[group];
        next[group] = self->starts[self->n_groups];
        if (size)
            self->starts[++self->n_groups] = next[group] + size;
    }
    for (size_t i = 0; i < n; i++)
        self->examples[next[groups[i]]++] = (uint32_t)i;
    return self;
}

void members_destroy(members_t **self_p)
{
    members_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->starts);
    g_free(self->examples);
    g_free(self);
}

/* What is spread evenly: the class, the first of several, or the score's decile. */
static uint32_t *find_strata(const targets_t *targets)
{
    if (targets->task == TASK_CLASSIFY)
        return g_memdup2(targets->classes, targets->n * sizeof(uint32_t));
    uint32_t *strata = g_new(uint32_t, targets->n);
    if (targets->task == TASK_MULTILABEL) {
        for (size_t i = 0; i < targets->n; i++)
            strata[i] = outputs_best(targets->values + i * targets->width, targets->width);
        return strata;
    }
    g_autofree double *scores = stats_widen(targets->values, targets->n);
    g_autofree double *ranks = stats_ranks(scores, targets->n);
    for (size_t i = 0; i < targets->n; i++)
        strata[i] = (uint32_t)((ranks[i] - 1) * SCORE_STRATA / (double)targets->n);
    return strata;
}

/* The largest groups come first, while there is still room to even them out. The order of equally
 * large ones rests on their texts and the seed, and not on the order of the file. */
static uint32_t *order_groups(const members_t *members, const uint64_t *fingerprints, uint64_t seed)
{
    g_autofree double *keys = g_new(double, members->n_groups);
    for (size_t group = 0; group < members->n_groups; group++) {
        uint64_t sum = 0;
        for (size_t at = members->starts[group]; at < members->starts[group + 1]; at++)
            sum += fingerprints[members->examples[at]];
        rng_t rng = rng_seeded(rng_mix(sum, seed), "folds");
        size_t size = members->starts[group + 1] - members->starts[group];
        keys[group] = rng_uniform(&rng) - (double)size;
    }
    return stats_order(keys, members->n_groups);
}

typedef struct {
    uint32_t k;
    const uint32_t *strata;
    size_t *counts; /* strata x k */
    size_t *sizes;  /* k */
} tally_by_fold_t;

/* The fold that has the fewest examples like these, and of such folds the smallest. */
static uint32_t neediest_fold(const tally_by_fold_t *tally, const uint32_t *examples, size_t n)
{
    uint32_t best = 0;
    size_t fewest = SIZE_MAX;
    for (uint32_t fold = 0; fold < tally->k; fold++) {
        size_t alike = 0;
        for (size_t i = 0; i < n; i++)
            alike += tally->counts[(size_t)tally->strata[examples[i]] * tally->k + fold];
        if (alike < fewest || (alike == fewest && tally->sizes[fold] < tally->sizes[best])) {
            best = fold;
            fewest = alike;
        }
    }
    return best;
}

uint32_t *folds_assign(const examples_t *examples, const uint32_t *groups, uint32_t k,
                       uint64_t seed, err_t *err)
{
    size_t n = examples->targets->n;
    g_autofree uint32_t *copies =
        groups ? NULL : groups_from_fingerprints(examples->fingerprints, n);
    OWNED(members) *members = members_new(groups ? groups : copies, n);
    if (members->n_groups < k) {
        err_set(err, ERR_INPUT, "%u folds need as many different %s, and there are %zu", k,
                groups ? "groups" : "texts", members->n_groups);
        return NULL;
    }
    g_autofree uint32_t *strata = find_strata(examples->targets);
    g_autofree size_t *counts = g_new0(size_t, MAX(examples->targets->width, SCORE_STRATA) * k);
    g_autofree size_t *sizes = g_new0(size_t, k);
    g_autofree uint32_t *order = order_groups(members, examples->fingerprints, seed);
    uint32_t *folds = g_new(uint32_t, n);
    for (size_t i = 0; i < members->n_groups; i++) {
        const uint32_t *group = members->examples + members->starts[order[i]];
        size_t size = members->starts[order[i] + 1] - members->starts[order[i]];
        uint32_t fold = neediest_fold(&(tally_by_fold_t){k, strata, counts, sizes}, group, size);
        for (size_t j = 0; j < size; j++) {
            folds[group[j]] = fold;
            counts[(size_t)strata[group[j]] * k + fold]++;
        }
        sizes[fold] += size;
    }
    return folds;
}

static uint32_t *pick(const uint32_t *folds, size_t n, uint32_t fold, bool inside, size_t *count)
{
    uint32_t *which = g_new(uint32_t, n);
    *count = 0;
    for (size_t i = 0; i < n; i++)
        if ((folds[i] == fold) == inside)
            which[(*count)++] = (uint32_t)i;
    return which;
}

uint32_t *groups_select(const uint32_t *groups, const uint32_t *which, size_t n)
{
    uint32_t *selected = groups ? g_new(uint32_t, n) : NULL;
    for (size_t i = 0; selected && i < n; i++)
        selected[i] = groups[which[i]];
    return selected;
}

split_t *split_new(const examples_t *examples, const uint32_t *groups, const uint32_t *folds,
                   uint32_t fold)
{
    size_t n = examples->rows->n, n_train, n_test;
    g_autofree uint32_t *train = pick(folds, n, fold, false, &n_train);
    split_t *self = g_new(split_t, 1);
    self->held_out = pick(folds, n, fold, true, &n_test);
    self->train = examples_select(examples, train, n_train);
    self->test = examples_select(examples, self->held_out, n_test);
    self->train_groups = groups_select(groups, train, n_train);
    return self;
}

void split_scatter(const split_t *self, const float *outputs, float *all)
{
    size_t width = self->test->targets->width;
    for (size_t i = 0; i < self->test->rows->n; i++)
        memcpy(all + self->held_out[i] * width, outputs + i * width, width * sizeof(float));
}

void split_destroy(split_t **self_p)
{
    split_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    examples_destroy(&self->train);
    examples_destroy(&self->test);
    g_free(self->train_groups);
    g_free(self->held_out);
    g_free(self);
}
