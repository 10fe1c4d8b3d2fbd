/* Cartography Active Learning: shortlist by margin, let g keep out what cannot be learned, then
 * pick the set whose labels would tell most about the rest of the pool. */
#include "cartography/strategies/cal.h"

#include "cartography/base/parallel.h"
#include "cartography/base/rng.h"
#include "cartography/learn/outputs.h"
#include "cartography/stats/describe.h"
#include "cartography/strategies/choose.h"
#include "cartography/strategies/margin.h"
#include "cartography/strategies/shortlist.h"

#include <math.h>

enum {
    SHORTLIST = 400,
    LONG_SHORTLIST = 1024,
    SAMPLE = 1000,
    MAX_LABELED = 512, /* that the design takes into account */
    MAX_GROUP = 128,   /* picks made together; a larger batch is dealt into groups */
    FEW_LABELS = 500,
    MANY_LABELS = 2000,
};

typedef struct {
    const field_t *field;
    const shortlist_t *shortlist;
    const rows_t *labeled, *sample;
    const uint32_t *twins; /* for each position of the field, its row of that sample */
    size_t n_groups;
    choice_t *choice; /* group g's k-th best goes to k * n_groups + g */
} plan_t;

/* The design gains most while labels are few, so it gets less of the time as they grow. */
static size_t scaled(size_t size, size_t n_labeled)
{
    return size * FEW_LABELS / CLAMP(n_labeled, FEW_LABELS, MANY_LABELS);
}

static size_t shortlist_size(const round_spec_t *spec, size_t n_labeled)
{
    size_t count = (size_t)spec->count;
    return MAX(3 * count, scaled(CLAMP(8 * count, SHORTLIST, LONG_SHORTLIST), n_labeled));
}

/* Longer than the shortlist, for much of it may be barren. */
static size_t head_size(const round_spec_t *spec, size_t n_labeled)
{
    size_t size = shortlist_size(spec, n_labeled);
    return size + MIN(size, LONG_SHORTLIST);
}

static size_t sample_size(size_t n_labeled)
{
    return scaled(SAMPLE, n_labeled);
}

/* The labels nearest to the model's boundary are those that pin it down. */
static rows_t *nearest_labeled(const selection_t *selection)
{
    const fit_t *fit = selection->fit;
    const rows_t *rows = selection->labeled->rows;
    g_autofree float *outputs = g_new(float, rows->n * fit->model->width + 1);
    g_autofree float *margins = g_new(float, rows->n + 1);
    linear_apply(fit->model, rows, outputs);
    outputs_margins(fit->task, outputs, rows->n, fit->model->width, margins);
    g_autofree double *keys = stats_widen(margins, rows->n);
    g_autofree uint32_t *nearest = stats_order(keys, rows->n);
    return rows_select(rows, nearest, MIN(rows->n, scaled(MAX_LABELED, rows->n)));
}

/* Doubt about barren texts is no doubt worth removing. Writes the field's twins in what is left. */
static rows_t *fertile_sample(const field_t *field, uint32_t *twins)
{
    rows_t *sample = rows_select(field->rows, NULL, 0);
    for (size_t i = 0; i < field->n; i++) {
        bool kept = field->twins[i] != DESIGN_NO_TWIN && !field_shuns(field, i);
        twins[i] = kept ? (uint32_t)sample->n : DESIGN_NO_TWIN;
        if (kept)
            rows_add(sample, rows_get(field->rows, i));
    }
    return sample;
}

static void order_group(void *context, size_t group, unsigned lane G_GNUC_UNUSED)
{
    const plan_t *self = context;
    const field_t *field = self->field;
    const shortlist_t *shortlist = self->shortlist;
    size_t step = self->n_groups, n = (shortlist->n - group + step - 1) / step;
    size_t count = (choose_count(field->selection) + step - 1) / step;
    OWNED(rows) *candidates = rows_select(field->rows, NULL, 0);
    g_autofree design_entry_t *entries = g_new(design_entry_t, n);
    for (size_t k = 0, i = group; k < n; k++, i += step) {
        size_t at = shortlist->positions[i];
        rows_add(candidates, rows_get(field->rows, at));
        entries[k] = (design_entry_t){.weight = shortlist->weights[i],
                                      .twin = self->twins[at],
                                      .part = field->homes[at],
                                      .given = i < shortlist->n_given};
    }
    rng_t rng = rng_seeded(field->selection->fit->seed + group, "limits");
    uint32_t limits[MAX_DISTRICTS];
    for (size_t d = 0; d < MAX_DISTRICTS; d++)
        limits[d] =
            (uint32_t)(fmin(1, shortlist->allowances[d]) * (double)count + rng_uniform(&rng));

    design_t design = {.labeled = self->labeled,
                       .sample = self->sample,
                       .candidates = candidates,
                       .entries = entries,
                       .limits = limits};
    g_autofree uint32_t *order = g_new(uint32_t, n);
    g_autofree float *gains = g_new(float, n);
    design_order(&design, count, order, gains);
    for (size_t k = 0; k < n; k++) {
        size_t at = shortlist->positions[order[k] * step + group];
        self->choice->order[k * step + group] = field->entries[at];
        self->choice->scores[k * step + group] = gains[k];
    }
}

static void order_shortlist(const field_t *field, const shortlist_t *shortlist, choice_t *choice)
{
    g_autofree uint32_t *twins = g_new(uint32_t, field->n);
    OWNED(rows) *sample = fertile_sample(field, twins);
    OWNED(rows) *labeled = nearest_labeled(field->selection);
    size_t n_groups = (choose_count(field->selection) + MAX_GROUP - 1) / MAX_GROUP;
    plan_t plan = {.field = field,
                   .shortlist = shortlist,
                   .labeled = labeled,
                   .sample = sample,
                   .twins = twins,
                   .n_groups = MIN(n_groups, shortlist->n),
                   .choice = choice};
    parallel_for(plan.n_groups, order_group, &plan);
    choice->n = shortlist->n;
    /* The scores fall with the rank, whatever made a text come early or wait. */
    for (size_t i = MIN(shortlist->n_given + 1, choice->n); i-- > 1;)
        choice->scores[i - 1] = fmaxf(choice->scores[i - 1], choice->scores[i]);
    for (size_t i = 1; i < choice->n; i++)
        choice->scores[i] = fminf(choice->scores[i], choice->scores[i - 1]);
}

static int select_what_teaches(const selection_t *selection, choice_t *choice, err_t *err)
{
    OWNED(field) *field = field_new(selection, err);
    if (!field)
        return -1;
    size_t size = shortlist_size(selection->spec, selection->labeled->rows->n);
    OWNED(shortlist) *shortlist = shortlist_new(field, size);
    order_shortlist(field, shortlist, choice);
    /* People who work past the batch should not meet the barren texts next. */
    for (const uint32_t *at = field->by_doubt; at < field->by_doubt + field->n; at++)
        if (!shortlist->listed[*at] && !field_shuns(field, *at))
            choose(choice, field->entries[*at], 0);
    if (field->survey)
        choice->barren = barren_find(field->survey, selection->sample_rows, selection->eligible);
    return 0;
}

const strategy_t cal_strategy = {
    .name = "cal",
    .summary = "Cartography Active Learning: doubtful texts that can be learned (the default)",
    .needs_model = true,
    .reads_map = true,
    .takes_scores = true,
    .options = (const param_t[]){CAL_OPTIONS, {0}},
    .sample_size = sample_size,
    .score = margin_score,
    .head_size = head_size,
    .select = select_what_teaches,
};
