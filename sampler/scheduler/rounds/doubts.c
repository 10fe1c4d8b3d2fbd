#include "sampler/scheduler/rounds/doubts.h"

#include "sampler/formats/targets.h"
#include "sampler/scheduler/goals/answers.h"
#include "sampler/scheduler/training/wants.h"

#include <math.h>

enum {
    PERIOD = 10,       /* of the ranking's places; the last of each is a random draw's */
    MOST_MARKED = 250, /* places whose draws are marked before anybody is served them */
};

static const uint32_t NO_ROW = UINT32_MAX;

typedef struct {
    const picking_t *picking;
    pick_t *picks;     /* the new ranking, with NO_ROW in its open places */
    GHashTable *taken; /* its rows */
    size_t phase;      /* so that those who take one item a round meet every place of the period */
} ranking_plan_t;

static const char *wanted_strategy(const picking_t *picking)
{
    return params_string(picking->fitting->options, "strategy");
}

static ptrdiff_t class_sought(const picking_t *picking, const project_model_t *model)
{
    const char *target = params_string(picking->fitting->options, "target");
    bool searches = target && g_str_equal(wanted_strategy(picking), "relevance");
    return searches ? classes_find(model->classes, target) : WANT_DOUBTS;
}

bool doubts_apply(const picking_t *picking, const project_model_t *model)
{
    static const char *const doubters[] = {"cal", "margin", "entropy", "least-confidence", NULL};
    const advice_t *advice = model->labeler->advice;
    if (!advice || !advice_is_credible(advice) ||
        g_str_equal(picking->fit->strategy->name, "keywords"))
        return false;
    return g_strv_contains(doubters, wanted_strategy(picking)) || class_sought(picking, model) >= 0;
}

/* Unless the row may not be picked, or has a place already. */
static bool place(ranking_plan_t *self, size_t at, pick_t pick)
{
    size_t size;
    const uint8_t *eligible = g_bytes_get_data(self->picking->eligible, &size);
    if (pick.row / 8 >= size || !(eligible[pick.row / 8] >> pick.row % 8 & 1) ||
        !g_hash_table_add(self->taken, GUINT_TO_POINTER(pick.row)))
        return false;
    self->picks[at] = pick;
    return true;
}

/* Gives candidates, in their order, the open places that are from `from` to before `to` in their
 * period. */
static void fill(ranking_plan_t *self, size_t from, size_t to, const GArray *candidates)
{
    for (size_t at = 0, next = 0; at < self->picking->ranking->n; at++) {
        size_t turn = (at + self->phase) % PERIOD;
        if (turn < from || turn >= to)
            continue;
        while (self->picks[at].row == NO_ROW && next < candidates->len)
            place(self, at, g_array_index(candidates, pick_t, next++));
    }
}

/* Those that were drawn earlier come first: if one were picked for its content instead, it would
 * pass for random. */
static GArray *list_draws(const pool_view_t *view, const pool_sample_t *sample, err_t *err)
{
    const errand_t *errand = &view->errand;
    OWNED(store_reply) *reply =
        store_wait(errand->workshop->store, &(store_call_t){"drawn", errand->project}, err);
    if (!reply)
        return NULL;
    GBytes *drawn = reply->blobs->pdata[0];
    GArray *draws = g_array_new(FALSE, FALSE, sizeof(pick_t));
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < sample->n; i++) {
            pick_t pick = {.row = sample->groups[i], .topped_up = 1};
            if (row_bits_get(drawn, pick.row) == (pass == 0))
                g_array_append_val(draws, pick);
        }
    }
    return draws;
}

static GArray *list_wanted(const picking_t *picking, const project_model_t *model, err_t *err)
{
    g_autoptr(GArray) wants = g_array_new(FALSE, FALSE, sizeof(want_t));
    const pool_sample_t *samples[] = {model->sample, model->suggested};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
        if (samples[i] && wants_add(wants, model, picking->fitting->view, samples[i],
                                    class_sought(picking, model), err) < 0)
            return NULL;
    wants_sort(wants);
    GArray *wanted = g_array_new(FALSE, FALSE, sizeof(pick_t));
    for (size_t i = 0; i < wants->len; i++) {
        const want_t *want = &g_array_index(wants, want_t, i);
        pick_t pick = {.row = want->group, .score = isfinite(want->want) ? want->want : 0};
        g_array_append_val(wanted, pick);
    }
    return wanted;
}

/* Of a period. The strategy sees the whole pool, and so it gets more where sources see little. */
static size_t count_own_places(const picking_t *picking, const project_model_t *model)
{
    const pool_sample_t *sample = model->sample;
    if (!g_str_equal(picking->fit->strategy->name, wanted_strategy(picking)))
        return 0;
    if (class_sought(picking, model) >= 0)
        return PERIOD / 2;
    size_t bare = 0;
    for (size_t i = 0; i < sample->n; i++)
        bare += hints_on(model->suggestions->hints, sample->groups[i]).n == 0;
    return bare * (PERIOD / 2) / MAX(sample->n, 1);
}

int doubts_rerank(picking_t *picking, const project_model_t *model, err_t *err)
{
    ranking_t *ranking = picking->ranking;
    const labels_t *labels = picking->fitting->labels;
    g_autoptr(GArray) draws = list_draws(picking->fitting->view, model->sample, err);
    g_autoptr(GArray) wanted = draws ? list_wanted(picking, model, err) : NULL;
    if (!wanted)
        return -1;
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(pick_t));
    g_array_append_vals(own, ranking->picks, (unsigned)ranking->n);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    ranking_plan_t plan = {.picking = picking,
                           .picks = ranking->picks,
                           .taken = taken,
                           .phase = labels->n + labels->n_skipped};
    for (size_t at = 0; at < ranking->n; at++)
        if (!plan.picks[at].topped_up || !place(&plan, at, plan.picks[at]))
            plan.picks[at].row = NO_ROW;

    size_t first_own = PERIOD - 1 - count_own_places(picking, model);
    fill(&plan, PERIOD - 1, PERIOD, draws);
    fill(&plan, 0, first_own, wanted);
    fill(&plan, 0, PERIOD, own);
    /* Only a ranking that names a row twice leaves a place open. */
    for (size_t at = 0; at < ranking->n; at++)
        if (plan.picks[at].row == NO_ROW)
            return err_set(err, ERR_INPUT, "the ranking of the select job repeats a row");
    return 0;
}

void doubts_publish(const picking_t *picking, GBytes *groups, json_t *args)
{
    const uint32_t *group = g_bytes_get_data(groups, NULL);
    json_t *drawn = json_array();
    for (size_t at = 0; at < MIN(picking->ranking->n, MOST_MARKED); at++)
        if (picking->ranking->picks[at].topped_up)
            json_array_append_new(drawn, json_integer(group[at]));
    json_object_set_new(args, "drawn", drawn);

    /* No stand-in has picked, and chance.lua must not take the batch for a random one. */
    json_t *outcome = json_object_get(args, "outcome");
    json_object_set_new(outcome, "strategy", json_string(wanted_strategy(picking)));
    json_object_del(outcome, "fallback");
    const char *note = params_string(outcome, "note");
    json_object_set_new(
        outcome, "note",
        json_sprintf("%s%ssuggestions guided the picks", note ? note : "", note ? "; " : ""));
}
