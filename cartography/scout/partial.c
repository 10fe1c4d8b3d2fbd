#include "cartography/scout/partial.h"

#include "cartography/base/rng.h"
#include "cartography/geometry/similarity.h"
#include "cartography/learn/scorer.h"
#include "cartography/learn/task.h"
#include "cartography/strategies/strategy.h"
#include "cartography/student/student.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Long texts make the sample smaller. An encoder reads only about a text's first KB. */
    SAMPLE_BYTES = 2 << 20,
    BYTES_READ = 1024,
    LEAST_SAMPLE = 2000,
    MOST_SAMPLE_BYTES = 32 << 20, /* in all, which makes a sample of books smaller still */
    ROWS_AT_ONCE = 250,

    BASE_CANDIDATES = 100,
    CANDIDATES_A_PICK = 2,
    MOST_TAUGHT_OUTPUTS = 1 << 21, /* hundreds of classes make a student of fewer rows */
};

void portion_destroy(portion_t **self_p)
{
    g_autofree portion_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->rows);
    strings_destroy(&self->texts);
    vectors_destroy(&self->vectors);
}

/* Has at least `least` rows, where the finds do. */
static portion_t *embed_sample(const partial_pool_t *pool, const finds_t *finds, size_t least,
                               err_t *err)
{
    OWNED(portion) *self = g_new(portion_t, 1);
    *self = (portion_t){.rows = finds_rows(finds, LIST_SAMPLE), .texts = strings_new()};
    strings_t *texts = self->texts;
    size_t most = finds->lengths[LIST_SAMPLE], bytes = 0;
    for (bool is_full = false; !is_full && texts->n < most;) {
        size_t n = MIN(most - texts->n, ROWS_AT_ONCE);
        OWNED(strings) *some = pool->texts(pool->context, self->rows + texts->n, n, true, err);
        if (!some)
            return NULL;
        for (size_t i = 0; i < n && !is_full; i++) {
            strings_add(texts, strings_get(some, i));
            bytes += MIN(strings_length(some, i), BYTES_READ);
            bool is_enough = bytes >= SAMPLE_BYTES && texts->n >= LEAST_SAMPLE;
            is_full =
                texts->n >= least && (is_enough || texts->starts[texts->n] >= MOST_SAMPLE_BYTES);
        }
    }
    self->vectors = pool->vectors(pool->context, self->rows, texts, true, err);
    return self->vectors ? g_steal_pointer(&self) : NULL;
}

portion_t *partial_sample(const partial_pool_t *pool, err_t *err)
{
    OWNED(scout) *scout = scout_new(NULL);
    scout->wanted[LIST_SAMPLE] = PARTIAL_SAMPLE;
    OWNED(finds) *finds = pool->scout(pool->context, scout, err);
    return finds ? embed_sample(pool, finds, 0, err) : NULL;
}

/* The rows of the lists from `first` to before `end` that are not `taken` yet, and then are. */
static portion_t *embed_lists(const partial_pool_t *pool, const finds_t *finds, uint32_t first,
                              uint32_t end, GHashTable *taken, err_t *err)
{
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1);
    for (uint32_t list = first; list < end; list++)
        for (size_t i = 0; i < finds->lengths[list]; i++)
            if (g_hash_table_add(taken, GUINT_TO_POINTER(finds->lists[list][i].row)))
                g_array_append_val(rows, finds->lists[list][i].row);
    size_t n = rows->len;
    OWNED(portion) *self = g_new(portion_t, 1);
    *self = (portion_t){.rows = (uint32_t *)(void *)g_array_free(rows, FALSE)};
    self->texts = pool->texts(pool->context, self->rows, n, false, err);
    if (self->texts)
        self->vectors = pool->vectors(pool->context, self->rows, self->texts, false, err);
    return self->vectors ? g_steal_pointer(&self) : NULL;
}

typedef struct {
    const round_spec_t *spec;
    const fit_t *fit;
    const partial_pool_t *pool;
    GHashTable *texts; /* of each row that was scanned; borrowed from the portions */
    candidates_t *found;
} scan_t;

static void renumber(candidate_t *candidates, size_t n, const uint32_t *rows)
{
    for (size_t i = 0; i < n; i++)
        candidates[i].row = rows[candidates[i].row];
}

/* Gives the portion's features. Only one that `is_random` may supply the round's random draws. */
static pool_t *scan_portion(scan_t *self, const portion_t *portion, bool is_random)
{
    pool_t *features = pool_featurize(portion->texts, portion->vectors, SPARSE_NGRAMS);
    fit_t fit = *self->fit;
    if (!is_random)
        fit.quota.drawn = fit.quota.sampled = fit.quota.watched = 0;
    g_autofree scan_shard_t *shards = round_shards(features, NULL);
    candidates_t *part =
        round_scan(self->spec, &fit, self->pool->space, shards, features->n_shards);
    renumber(part->ranked, part->n_ranked, portion->rows);
    renumber(part->drawn, part->n_drawn, portion->rows);
    candidates_absorb(&self->found, part, &self->fit->quota);
    for (size_t i = 0; i < portion->texts->n; i++)
        g_hash_table_insert(self->texts, GUINT_TO_POINTER(portion->rows[i]),
                            (char *)strings_get(portion->texts, i));
    return features;
}

/* The labels are among what it learns from, for the sample may have none of a rare class. */
static linear_t *teach_student(const scan_t *self, const examples_t *labeled,
                               const rows_t *labeled_ngrams, pool_t *sample)
{
    const linear_t *model = self->fit->model;
    size_t n_labeled = labeled->rows->n, width = model->width;
    g_autofree float *outputs = g_new(float, (n_labeled + sample->n) * width + 1);
    linear_apply(model, labeled->rows, outputs);
    OWNED(scorer) *scorer = scorer_new(model, self->pool->space);
    for (size_t s = 0; s < sample->n_shards; s++)
        scorer_apply(scorer, sample->shards[s],
                     outputs + (n_labeled + sample->first_rows[s]) * width);
    pool_use_space(sample, space_copy(self->pool->ngrams));
    OWNED(rows) *rows = rows_select(labeled_ngrams, NULL, 0);
    rows_append(rows, labeled_ngrams);
    OWNED(rows) *unlabeled = pool_rows(sample, NULL, MIN(sample->n, MOST_TAUGHT_OUTPUTS / width));
    rows_append(rows, unlabeled);
    return student_train(rows, outputs, model->width);
}

/* The place of the class that the round searches for, or -1. */
static ptrdiff_t find_target(const round_spec_t *spec)
{
    for (size_t c = 0; spec->target && spec->classes && c < spec->classes->n; c++)
        if (g_str_equal(spec->target, strings_get(spec->classes, c)))
            return (ptrdiff_t)c;
    return -1;
}

/* Half of the places go to the classes evenly, and half by how few labels each has. */
static void share_places(scout_t *scout, const targets_t *labels, size_t places)
{
    uint32_t width = scout->student->width;
    g_autofree float *counts = g_new0(float, width);
    for (size_t i = 0; i < labels->n; i++)
        targets_add_to(labels, i, 1, counts);
    double all_needs = 0;
    for (size_t c = 0; c < width; c++)
        all_needs += 1 / (counts[c] + 1.0);
    rng_t rng = rng_seeded(scout->seed, "scout");
    double due = rng_uniform(&rng); /* rounds without bias, where classes outnumber the places */
    for (size_t c = 0; c < width; c++) {
        due += (double)places * (1.0 / width + 1 / (counts[c] + 1.0) / all_needs) / 2;
        scout->wanted[LIST_OF_CLASS + c] = (uint32_t)due;
        due -= floor(due);
    }
}

static scout_t *plan_scout(const scan_t *self, const examples_t *labeled, pool_t *sample,
                           err_t *err)
{
    const fit_t *fit = self->fit;
    g_autofree uint32_t *order = examples_order(labeled);
    OWNED(examples) *sorted = examples_select(labeled, order, labeled->rows->n);
    OWNED(examples) *plain =
        examples_from_texts(self->pool->ngrams, sorted->texts, NULL, targets_copy(sorted->targets));
    bool has_student = fit->model && task_type(fit->task)->has_classes;
    OWNED(scout) *scout =
        scout_new(has_student ? teach_student(self, sorted, plain->rows, sample) : NULL);
    scout->seed = fit->seed;
    scout->task = fit->task;
    scout->seeks_members = g_str_equal(fit->strategy->name, "relevance");
    size_t places = BASE_CANDIDATES + CANDIDATES_A_PICK * (size_t)self->spec->count;
    ptrdiff_t target = scout->seeks_members ? find_target(self->spec) : -1;
    if (has_student && target >= 0 && target < (ptrdiff_t)scout->student->width)
        scout->wanted[LIST_OF_CLASS + target] = (uint32_t)places;
    else if (has_student)
        share_places(scout, sorted->targets, places);
    if (!fit->strategy->open)
        return g_steal_pointer(&scout);

    /* The strategy's keys come from more than the model, so it searches the n-grams itself too. */
    round_spec_t spec = *self->spec;
    spec.model = scout->student;
    spec.picks_only = true;
    spec.gauge = false;
    scout->fit = round_fit(&spec, plain, NULL, err);
    scout->wanted[LIST_RANKED] = (uint32_t)places;
    return scout->fit ? g_steal_pointer(&scout) : NULL;
}

static void add_head_texts(const scan_t *self)
{
    examples_t *head = self->found->head;
    head->texts = strings_new();
    for (size_t i = 0; i < head->rows->n; i++)
        strings_add(head->texts,
                    g_hash_table_lookup(self->texts, GUINT_TO_POINTER(self->found->ranked[i].row)));
}

static int scan_both(scan_t *self, const examples_t *labeled, const finds_t *draws, err_t *err)
{
    const fit_t *fit = self->fit;
    const partial_pool_t *pool = self->pool;
    OWNED(portion) *sample =
        embed_sample(pool, draws, MAX(fit->quota.ranked, fit->quota.drawn), err);
    if (!sample)
        return -1;
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < sample->texts->n; i++)
        g_hash_table_add(taken, GUINT_TO_POINTER(sample->rows[i]));
    OWNED(pool) *sample_features = scan_portion(self, sample, true);

    /* These come first of all draws, so top-ups are drawn from the whole pool. */
    OWNED(portion) *top_ups = embed_lists(pool, draws, LIST_DRAWN, LIST_DRAWN + 1, taken, err);
    if (!top_ups)
        return -1;
    OWNED(pool) *top_up_features G_GNUC_UNUSED = scan_portion(self, top_ups, true);

    OWNED(portion) *scouted = NULL;
    bool has_keys =
        fit->strategy->score && (task_type(fit->task)->has_classes || fit->strategy->open);
    if (has_keys && sample->texts->n < draws->eligible) {
        OWNED(scout) *scout = plan_scout(self, labeled, sample_features, err);
        OWNED(finds) *finds = scout ? pool->scout(pool->context, scout, err) : NULL;
        if (!finds ||
            !(scouted = embed_lists(pool, finds, LIST_RANKED, finds->n_lists, taken, err)))
            return -1;
        OWNED(pool) *scouted_features G_GNUC_UNUSED = scan_portion(self, scouted, false);
    }
    add_head_texts(self);
    return 0;
}

static void take_list(finds_t *finds, scout_list_t list, candidate_t **candidates, size_t *n)
{
    g_free(*candidates);
    *candidates = g_steal_pointer(&finds->lists[list]);
    *n = finds->lengths[list];
}

candidates_t *partial_scan(const round_spec_t *spec, const fit_t *fit, const examples_t *labeled,
                           const partial_pool_t *pool, err_t *err)
{
    const quota_t *quota = &fit->quota;
    /* Such as `random`. It needs vectors only for a gauge. */
    bool is_blind = !fit->strategy->score && !quota->expanded && !quota->sampled;
    OWNED(scout) *scout = scout_new(NULL);
    scout->seed = fit->seed;
    scout->wanted[LIST_DRAWN] = spec->top_up > spec->count ? (uint32_t)spec->top_up : 0;
    scout->wanted[LIST_RANKED] = is_blind ? (uint32_t)quota->ranked : 0;
    scout->wanted[LIST_SAMPLE] =
        (uint32_t)(is_blind ? quota->watched
                            : MAX(PARTIAL_SAMPLE, MAX(quota->ranked, quota->drawn)));
    OWNED(finds) *draws = pool->scout(pool->context, scout, err);
    g_autoptr(GHashTable) texts = g_hash_table_new(NULL, NULL);
    scan_t scan = {.spec = spec, .fit = fit, .pool = pool, .texts = texts};
    if (!draws || scan_both(&scan, labeled, draws, err) < 0) {
        candidates_destroy(&scan.found);
        return NULL;
    }
    scan.found->eligible = draws->eligible;
    if (is_blind)
        take_list(draws, LIST_RANKED, &scan.found->ranked, &scan.found->n_ranked);
    return scan.found;
}
