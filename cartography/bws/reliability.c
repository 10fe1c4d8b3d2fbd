#include "cartography/bws/reliability.h"

#include "cartography/base/parallel.h"
#include "cartography/stats/describe.h"

#include <math.h>

typedef struct {
    const bws_judgments_t *judgments;
    const bws_groups_t *groups;
    bws_method_t method;
    uint64_t seed;
    double *pearson, *spearman; /* for each trial */
} trials_t;

/* Fills `dealt` with one half from the front and the other from the back. Returns the border. */
static size_t deal_halves(const trials_t *self, rng_t *rng, bws_judgment_t *dealt)
{
    const bws_groups_t *groups = self->groups;
    size_t front = 0, back = self->judgments->n;
    g_autofree uint32_t *members = g_memdup2(groups->members, back * sizeof *members);
    for (size_t g = 0; g < groups->n; g++) {
        uint32_t *group = members + groups->starts[g];
        size_t n = groups->starts[g + 1] - groups->starts[g], first = (n + rng_below(rng, 2)) / 2;
        rng_shuffle(rng, group, n);
        for (size_t m = 0; m < n; m++)
            dealt[m < first ? front++ : --back] = self->judgments->all[group[m]];
    }
    return front;
}

static void run_trial(void *context, size_t trial, unsigned lane G_GNUC_UNUSED)
{
    const trials_t *self = context;
    size_t n = self->judgments->n, n_items = self->judgments->n_items, both = 0;
    rng_t rng = rng_seeded(rng_mix(self->seed, trial), "bws split");
    g_autofree bws_judgment_t *dealt = g_new(bws_judgment_t, n + 1);
    size_t border = deal_halves(self, &rng, dealt);
    g_autofree bws_score_t *first =
        bws_score(&(bws_judgments_t){dealt, border, n_items}, self->method);
    g_autofree bws_score_t *second =
        bws_score(&(bws_judgments_t){dealt + border, n - border, n_items}, self->method);

    g_autofree double *x = g_new(double, n_items);
    g_autofree double *y = g_new(double, n_items);
    for (size_t i = 0; i < n_items; i++) {
        if (first[i].shown && second[i].shown) {
            x[both] = first[i].score;
            y[both++] = second[i].score;
        }
    }
    self->pearson[trial] = both > 2 ? stats_pearson(x, y, both) : NAN;
    self->spearman[trial] = both > 2 ? stats_spearman(x, y, both) : NAN;
}

bws_reliability_t bws_split_half(const bws_judgments_t *judgments, bws_method_t method,
                                 size_t trials, uint64_t seed)
{
    OWNED(bws_groups) *groups = bws_groups_new(judgments);
    g_autofree double *pearson = g_new(double, trials);
    g_autofree double *spearman = g_new(double, trials);
    parallel_for(trials, run_trial,
                 &(trials_t){judgments, groups, method, seed, pearson, spearman});
    return (bws_reliability_t){stats_mean(pearson, trials), stats_mean(spearman, trials),
                               stats_deviation(pearson, trials), stats_deviation(spearman, trials)};
}

/* Picks are tallied by an item's rank within its tuple, which the order shown does not change. */
typedef struct {
    size_t n, best[BWS_MAX_SIZE], worst[BWS_MAX_SIZE];
} picks_t;

static size_t rank_in_tuple(const bws_judgment_t *judgment, size_t position)
{
    size_t rank = 0;
    for (size_t i = 0; i < judgment->size; i++)
        rank += judgment->items[i] < judgment->items[position];
    return rank;
}

static void picks_add(picks_t *self, const bws_judgment_t *judgment)
{
    self->n++;
    self->best[rank_in_tuple(judgment, judgment->best)]++;
    self->worst[rank_in_tuple(judgment, judgment->worst)]++;
}

static size_t picks_matches(const picks_t *self, const bws_judgment_t *judgment)
{
    return self->best[rank_in_tuple(judgment, judgment->best)] +
           self->worst[rank_in_tuple(judgment, judgment->worst)];
}

typedef struct {
    picks_t own; /* within the present tuple: nobody earns agreement with themselves */
    size_t matches, comparisons;
} record_t;

static void compare_group(const bws_judgment_t *all, const uint32_t *members, size_t n,
                          record_t *records)
{
    picks_t everyone = {0};
    for (size_t m = 0; m < n; m++)
        records[all[members[m]].annotator].own = (picks_t){0};
    for (size_t m = 0; m < n; m++) {
        picks_add(&everyone, &all[members[m]]);
        picks_add(&records[all[members[m]].annotator].own, &all[members[m]]);
    }
    for (size_t m = 0; m < n; m++) {
        const bws_judgment_t *judgment = &all[members[m]];
        record_t *record = &records[judgment->annotator];
        record->matches +=
            picks_matches(&everyone, judgment) - picks_matches(&record->own, judgment);
        record->comparisons += 2 * (everyone.n - record->own.n);
    }
}

bws_annotator_t *bws_annotators(const bws_judgments_t *judgments)
{
    OWNED(bws_groups) *groups = bws_groups_new(judgments);
    g_autofree record_t *records = g_new0(record_t, judgments->n_annotators + 1);
    for (size_t g = 0; g < groups->n; g++)
        compare_group(judgments->all, groups->members + groups->starts[g],
                      groups->starts[g + 1] - groups->starts[g], records);

    bws_annotator_t *annotators = g_new0(bws_annotator_t, judgments->n_annotators + 1);
    for (size_t j = 0; j < judgments->n; j++)
        annotators[judgments->all[j].annotator].judgments++;
    for (size_t a = 0; a < judgments->n_annotators; a++)
        annotators[a].agreement = records[a].comparisons
                                      ? (double)records[a].matches / (double)records[a].comparisons
                                      : NAN;
    return annotators;
}
