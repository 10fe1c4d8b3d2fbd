/* Cartography Active Learning: shortlist by margin, weigh by closeness to g's border between
 * ambiguous and hard, then pick the set whose labels would tell most about the pool. */
#include "cartography/strategies/cal.h"

#include "cartography/base/parallel.h"
#include "cartography/geometry/design.h"
#include "cartography/learn/outputs.h"
#include "cartography/stats/describe.h"
#include "cartography/strategies/border.h"
#include "cartography/strategies/choose.h"
#include "cartography/strategies/margin.h"

#include <math.h>

enum {
    SHORTLIST = 400,
    SAMPLE = 1000,
    MAX_LABELED = 512, /* that the design takes into account */
    MAX_GROUP = 128,   /* picks made together; a larger batch is dealt into groups */
    RESERVE = 256,
    FEW_LABELS = 500,
    MANY_LABELS = 2000,
};

/* The candidates are the shortlist, and after it a reserve from the sample that has no weight: it
 * is there for a shortlist that is all near-copies. */
typedef struct {
    const selection_t *selection;
    rows_t *labeled;
    size_t n, n_groups;
    uint32_t *places; /* as choice_t counts them */
    uint32_t *twins;
    double *weights;
    uint32_t *order; /* group g's k-th best is at k * n_groups + g */
    float *gains;
} plan_t;

/* The design gains most while labels are few, so it gets less of the time as they grow. */
static size_t scaled(size_t size, size_t n_labeled)
{
    return size * FEW_LABELS / CLAMP(n_labeled, FEW_LABELS, MANY_LABELS);
}

static size_t head_size(const round_spec_t *spec, size_t n_labeled)
{
    size_t count = (size_t)spec->count;
    return MAX(3 * count, scaled(CLAMP(8 * count, SHORTLIST, 1024), n_labeled));
}

static size_t sample_size(size_t n_labeled)
{
    return scaled(SAMPLE, n_labeled);
}

/* The rows from the model's least sure to its surest. */
static uint32_t *order_by_margin(const fit_t *fit, const rows_t *rows)
{
    g_autofree float *outputs = g_new(float, rows->n * fit->model->width + 1);
    g_autofree float *margins = g_new(float, rows->n);
    linear_apply(fit->model, rows, outputs);
    outputs_margins(fit->task, outputs, rows->n, fit->model->width, margins);
    g_autofree double *keys = stats_widen(margins, rows->n);
    return stats_order(keys, rows->n);
}

static int weigh_shortlist(const selection_t *selection, double *weights, choice_t *choice,
                           err_t *err)
{
    size_t n = selection->head->rows->n;
    g_autofree float *decisions = g_new0(float, n);
    const char *degenerate = NULL;
    if (strcmp(selection->spec->g, "none") != 0 &&
        border_decide(selection, decisions, &degenerate, err) < 0)
        return -1;
    if (degenerate)
        choice->fallback = g_strdup_printf(
            "equal weights stand in for g because g had %s to learn from", degenerate);
    for (size_t i = 0; i < n; i++) /* 2 sqrt(p (1 - p)) for g's probability p: 1 on the border */
        weights[i] = 1 / cosh(decisions[i] / 2.0);
    return 0;
}

static void list_candidates(plan_t *self)
{
    const examples_t *head = self->selection->head, *sample = self->selection->sample;
    g_autoptr(GHashTable) outside = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t s = 0; s < sample->rows->n; s++)
        g_hash_table_add(outside, &sample->fingerprints[s]);
    for (; self->n < head->rows->n; self->n++) {
        const uint64_t *twin = g_hash_table_lookup(outside, &head->fingerprints[self->n]);
        g_hash_table_remove(outside, &head->fingerprints[self->n]);
        self->places[self->n] = (uint32_t)self->n;
        self->twins[self->n] = twin ? (uint32_t)(twin - sample->fingerprints) : DESIGN_NO_TWIN;
    }
    size_t end = head->rows->n + CLAMP(choose_count(self->selection), RESERVE / 8, RESERVE);
    for (uint32_t s = 0; s < sample->rows->n && self->n < end; s++) {
        if (g_hash_table_contains(outside, &sample->fingerprints[s])) {
            self->places[self->n] = (uint32_t)head->rows->n + s;
            self->twins[self->n++] = s;
        }
    }
}

static void order_group(void *context, size_t group, unsigned lane G_GNUC_UNUSED)
{
    const plan_t *self = context;
    const rows_t *head = self->selection->head->rows, *sample = self->selection->sample->rows;
    size_t step = self->n_groups, n = (self->n - group + step - 1) / step;
    OWNED(rows) *candidates = rows_new(head->dense_dim, head->sparse_dim);
    g_autofree double *weights = g_new(double, n);
    g_autofree uint32_t *twins = g_new(uint32_t, n), *order = g_new(uint32_t, n);
    g_autofree float *gains = g_new(float, n);
    for (size_t k = 0, i = group; k < n; k++, i += step) {
        rows_add(candidates, i < head->n ? rows_get(head, i) : rows_get(sample, self->twins[i]));
        weights[k] = self->weights[i];
        twins[k] = self->twins[i];
    }
    design_t design = {self->labeled, sample, candidates, weights, twins};
    design_order(&design, (choose_count(self->selection) + step - 1) / step, order, gains);
    for (size_t k = 0; k < n; k++) {
        self->order[k * step + group] = self->places[order[k] * step + group];
        self->gains[k * step + group] = gains[k];
    }
}

static int select_at_border(const selection_t *selection, choice_t *choice, err_t *err)
{
    size_t room = selection->head->rows->n + RESERVE;
    g_autofree double *weights = g_new0(double, room);
    if (weigh_shortlist(selection, weights, choice, err) < 0)
        return -1;
    /* The labels nearest to the model's boundary are those that pin it down. */
    const rows_t *all = selection->labeled->rows;
    g_autofree uint32_t *nearest = order_by_margin(selection->fit, all);
    OWNED(rows) *labeled = rows_select(all, nearest, MIN(all->n, scaled(MAX_LABELED, all->n)));

    g_autofree uint32_t *places = g_new(uint32_t, room), *twins = g_new(uint32_t, room);
    plan_t plan = {
        selection,     labeled, 0,       (choose_count(selection) + MAX_GROUP - 1) / MAX_GROUP,
        places,        twins,   weights, choice->order,
        choice->scores};
    list_candidates(&plan);
    parallel_for(plan.n_groups, order_group, &plan);
    choice->n = plan.n;
    for (size_t i = 1; i < plan.n; i++) /* a near-copy that had to wait must not look better */
        choice->scores[i] = fminf(choice->scores[i], choice->scores[i - 1]);
    return 0;
}

const strategy_t cal_strategy = {
    .name = "cal",
    .summary = "Cartography Active Learning: the border between ambiguous and hard (the default)",
    .needs_model = true,
    .reads_map = true,
    .takes_scores = true,
    .options = (const param_t[]){CAL_OPTIONS, {0}},
    .sample_size = sample_size,
    .score = margin_score,
    .head_size = head_size,
    .select = select_at_border,
};
