#include "sampler/scheduler/training/suggested.h"

#include "cartography/base/rng.h"
#include "cartography/stats/describe.h"
#include "sampler/formats/targets.h"
#include "sampler/store/classes.h"
#include "sampler/store/pages.h"

#include <stdlib.h>

enum {
    MOST_RANDOM = 3000,
    MOST_DOUBTED = 2000,
    LABELS_A_DRAW = 200, /* after which other random ones take their place */
};

static suggestions_t *recall_or_read(const pool_view_t *view, const json_t *listing, err_t *err)
{
    g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT, params_int(listing, "changes"));
    suggestions_t *self = pool_notes_recall(view->notes, "suggestions", key);
    if (self)
        return self;
    progress_report(view->errand.progress, "reading suggestions", 0, 0);
    self = store_read_suggestions(view->errand.workshop->store, view->errand.project, listing, err);
    if (self)
        pool_notes_keep(view->notes, "suggestions", key, self, suggestions_clear);
    return self;
}

/* In byte order. */
static strings_t *read_project_classes(const errand_t *errand, err_t *err)
{
    json_auto_t *result = pages_ask(errand->workshop->store, "classes", errand->project, NULL, err);
    if (!result)
        return NULL;
    json_decref(classes_arrange(result));
    OWNED(strings) *listed = params_strings(result, "classes");
    return labels_classes(listed);
}

/* `allowed` may be NULL. Leaves room for the class of skipped texts. */
static void add_classes(strings_t **classes, const strings_t *suggested, const strings_t *allowed)
{
    OWNED(strings) *known = g_steal_pointer(classes);
    OWNED(strings) *all = strings_copy(known);
    for (size_t c = 0; c < suggested->n && all->n + 1 < TARGETS_MAX_WIDTH; c++) {
        const char *name = strings_get(suggested, c);
        if (classes_find(known, name) < 0 && (!allowed || classes_find(allowed, name) >= 0))
            strings_add(all, name);
    }
    *classes = labels_classes(all);
}

int suggested_read(const pool_view_t *view, suggestions_t **suggestions, strings_t **classes,
                   err_t *err)
{
    const errand_t *errand = &view->errand;
    json_auto_t *listing =
        store_ask(errand->workshop->store, "sources", errand->project, NULL, err);
    if (!listing || json_array_size(json_object_get(listing, "sources")) == 0)
        return listing ? 0 : -1;
    OWNED(strings) *allowed = NULL;
    if (!(*suggestions = recall_or_read(view, listing, err)) ||
        (params_flag(listing, "declares") && !(allowed = read_project_classes(errand, err))))
        return -1;
    add_classes(classes, (*suggestions)->classes, allowed);
    return 0;
}

/* The mean chance that the sources give the first one's choice. */
static double support_of(opinion_t all)
{
    double sum = 0, n = 0;
    for (size_t k = 0; k < all.n; k++) {
        n += k == 0 || all.hints[k].source != all.hints[k - 1].source;
        sum += all.hints[k].class == all.hints->class ? all.hints[k].chance : 0;
    }
    return sum / n;
}

static void pass_over(bool *is_taken, size_t n_rows, const uint32_t *groups, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (groups[i] < n_rows)
            is_taken[groups[i]] = true;
}

/* Puts the most doubted of those after the first MOST_RANDOM right behind them. */
static size_t add_doubted(const hints_t *hints, uint32_t *groups, size_t n)
{
    size_t n_rest = n - MOST_RANDOM;
    g_autofree uint32_t *rest = g_memdup2(groups + MOST_RANDOM, n_rest * sizeof *rest);
    g_autofree double *support = g_new(double, n_rest);
    for (size_t i = 0; i < n_rest; i++)
        support[i] = support_of(hints_on(hints, rest[i]));
    g_autofree uint32_t *order = stats_order(support, n_rest);
    for (size_t k = 0; k < MIN(n_rest, MOST_DOUBTED); k++)
        groups[MOST_RANDOM + k] = rest[order[k]];
    return MIN(n, MOST_RANDOM + MOST_DOUBTED);
}

static int compare_draws(const void *a, const void *b, void *seed)
{
    uint64_t x = rng_mix(*(uint64_t *)seed, *(const uint32_t *)a);
    uint64_t y = rng_mix(*(uint64_t *)seed, *(const uint32_t *)b);
    return (x > y) - (x < y);
}

int suggested_sample(const pool_view_t *view, const suggestions_t *suggestions,
                     const pool_sample_t *sample, const labels_t *labels, pool_sample_t **more,
                     err_t *err)
{
    /* An import may have ended, and got suggestions, since the view was made. */
    size_t n_rows = MIN(suggestions->hints->n, view->pool.n_shards * SHARD_ROWS), n = 0;
    g_autofree bool *is_taken = g_new0(bool, n_rows + 1);
    pass_over(is_taken, n_rows, sample->groups, sample->n);
    pass_over(is_taken, n_rows, labels->groups, labels->n);
    pass_over(is_taken, n_rows, labels->skipped, labels->n_skipped);
    g_autofree uint32_t *groups = g_new(uint32_t, n_rows + 1);
    for (uint32_t group = 0; group < n_rows; group++)
        if (!is_taken[group] && hints_on(suggestions->hints, group).n)
            groups[n++] = group;
    if (n == 0)
        return 0;
    rng_t rng = rng_seeded(labels->n / LABELS_A_DRAW, "suggested sample");
    /* One more label changes all of a shuffle, whose texts would then have to be embedded. */
    if (view->is_partial)
        qsort_r(groups, n, sizeof *groups, compare_draws, &rng.state);
    else
        rng_shuffle(&rng, groups, n);
    if (n > MOST_RANDOM)
        n = add_doubted(suggestions->hints, groups, n);
    *more = pool_sample_new(view, groups, n, err);
    return *more ? 0 : -1;
}
