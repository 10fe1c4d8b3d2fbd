/* Cartography Active Learning: shortlist by margin, order by closeness to the border between
 * ambiguous and hard, then take turns among the contested pairs of classes. */
#include "cartography/learn/outputs.h"
#include "cartography/strategies/border.h"
#include "cartography/strategies/margin.h"

#include <math.h>
#include <stdlib.h>

enum {
    SHORTLIST_PER_PICK = 3,
    /* Scores have no margin, so their shortlist is a random sample and g needs more of it. */
    SAMPLE_PER_PICK = 20,
};

typedef struct {
    uint32_t index; /* in the head */
    uint32_t turn;  /* how many of its pair come before it */
    float distance; /* from g's border */
} entry_t;

static int compare_entries(const void *a, const void *b)
{
    const entry_t *x = a, *y = b;
    if (x->turn != y->turn)
        return x->turn < y->turn ? -1 : 1;
    if (x->distance != y->distance)
        return x->distance < y->distance ? -1 : 1;
    return (x->index > y->index) - (x->index < y->index);
}

static void assign_turns(const selection_t *selection, entry_t *entries, size_t n)
{
    const linear_t *model = selection->fit->model;
    g_autofree float *outputs = g_new(float, n * model->width);
    linear_apply(model, selection->head->rows, outputs);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (entry_t *entry = entries; entry < entries + n; entry++) {
        contest_t contest = outputs_contest(
            selection->fit->task, outputs + (size_t)entry->index * model->width, model->width);
        void *pair = GUINT_TO_POINTER(MIN(contest.first, contest.second) * model->width +
                                      MAX(contest.first, contest.second));
        entry->turn = GPOINTER_TO_UINT(g_hash_table_lookup(taken, pair));
        g_hash_table_insert(taken, pair, GUINT_TO_POINTER(entry->turn + 1));
    }
}

static size_t head_size(const round_spec_t *spec, task_t task)
{
    return (size_t)spec->count * (task == TASK_REGRESS ? SAMPLE_PER_PICK : SHORTLIST_PER_PICK);
}

static int select_at_border(const selection_t *selection, choice_t *choice, err_t *err)
{
    size_t n = selection->head->rows->n;
    g_autofree float *decisions = g_new0(float, n);
    const char *degenerate = NULL;
    if (strcmp(selection->spec->g, "none") != 0 &&
        border_decide(selection, decisions, &degenerate, err) < 0)
        return -1;
    if (degenerate)
        choice->fallback = g_strdup_printf(
            "the shortlist's own order stands in for g because g had %s to learn from", degenerate);

    g_autofree entry_t *entries = g_new(entry_t, n);
    for (size_t i = 0; i < n; i++)
        entries[i] =
            (entry_t){(uint32_t)i, 0, degenerate ? selection->ranked[i].key : fabsf(decisions[i])};
    qsort(entries, n, sizeof *entries, compare_entries);
    assign_turns(selection, entries, n);
    qsort(entries, n, sizeof *entries, compare_entries);
    for (size_t i = 0; i < n; i++) {
        choice->order[i] = entries[i].index;
        /* Twice the probability of g's less likely class: 1 on the border. */
        choice->scores[i] = 2 / (1 + expf(entries[i].distance));
    }
    choice->n = n;
    return 0;
}

const strategy_t cal_strategy = {
    .name = "cal",
    .summary = "Cartography Active Learning: the border between ambiguous and hard (the default)",
    .needs_model = true,
    .takes_scores = true,
    .score = margin_score,
    .head_size = head_size,
    .select = select_at_border,
};
