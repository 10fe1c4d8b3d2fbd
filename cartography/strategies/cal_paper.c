/* Cartography Active Learning as Zhang and Plank (2021) published it: a network's own training
 * dynamics mark the hard items, a linear g learns those from the hidden layer, and the batch is the
 * part of the whole pool on which g is closest to one half.
 * With a learner that reads texts, that is the network. It is too slow for a whole pool, so g then
 * ranks the items with the smallest margins. */
#include "cartography/learn/network.h"
#include "cartography/learn/solvers.h"
#include "cartography/strategies/choose.h"
#include "cartography/strategies/margin.h"
#include "cartography/strategies/random.h"

#include <math.h>

enum {
    EPOCHS = 30,
    ROWS_AT_ONCE = 128,
    SHORTLIST_BATCHES = 10,
};

/* A logit of g beyond which an item is not near the border: odds of about 3 to 1. */
static const float far_from_border = 1.1f;

typedef struct {
    network_t *network; /* NULL with a learner that reads texts */
    linear_t *g;
} state_t;

/* NULL, and what it would have seen, where g would see one class. */
static linear_t *train_g(const data_map_t *map, const rows_t *hidden, const char **seen)
{
    OWNED(targets) *hard = targets_new(TASK_CLASSIFY, map->n, 2);
    for (size_t i = 0; i < map->n; i++)
        hard->classes[i] = map->points[i].region == REGION_HARD;
    *seen = hard->classes[0] ? "every labeled item is hard, so g sees one class"
                             : "no labeled item is hard, so g sees one class";
    solver_options_t options = {LOSS_LOGISTIC, .cost = 1, .tolerance = 0.01, .bias = 1};
    return targets_vary(hard) ? solver_train(hidden, hard, &options) : NULL;
}

static int train(const round_spec_t *spec, const examples_t *labeled, fit_t *fit,
                 err_t *err G_GNUC_UNUSED)
{
    if (fit->outside)
        return 0;
    g_autofree float *weights = round_class_weights(spec, labeled->targets);
    g_autofree float *outputs = g_new(float, EPOCHS * labeled->rows->n * labeled->targets->width);
    lesson_t lesson = {labeled, .epochs = EPOCHS, .seed = fit->seed, .class_weights = weights};
    OWNED(network) *network = network_train(&lesson, outputs);
    data_map_destroy(&fit->map);
    fit->map = data_map_new(labeled->targets, outputs, EPOCHS, &spec->regions);

    OWNED(rows) *hidden = network_represent(network, labeled->rows);
    const char *seen;
    OWNED(linear) *g = train_g(fit->map, hidden, &seen);
    if (!g) {
        fit->strategy = &random_strategy;
        fit->fallback =
            g_strconcat("random stands in for cal-paper because g degenerates: ", seen, NULL);
        return 0;
    }
    GByteArray *out = g_byte_array_new();
    network_pack(network, out);
    linear_pack(g, out);
    fit->extra = g_byte_array_free_to_bytes(out);
    return 0;
}

static void close_state(void *context)
{
    g_autofree state_t *state = context;
    network_destroy(&state->network);
    linear_destroy(&state->g);
}

static void *open_state(const fit_t *fit, const space_t *space)
{
    unpack_t in = fit_extra(fit);
    state_t *state = g_new0(state_t, 1);
    if (!fit->extra)
        return state;
    state->network = network_unpack(&in, space->dense_dim);
    state->g = linear_unpack(&in);
    if (!in.failed && state->g->width == 2 && state->g->sparse_dim == 0 &&
        state->g->dense_dim == network_hidden_width(state->network))
        return state;
    close_state(state);
    return NULL;
}

static void score(const shard_view_t *view, float *keys)
{
    const state_t *state = view->state;
    if (!state->network) {
        margin_score(view, keys);
        return;
    }
    for (size_t first = 0; first < view->shard->n; first += ROWS_AT_ONCE) {
        size_t n = MIN(ROWS_AT_ONCE, view->shard->n - first);
        uint32_t which[ROWS_AT_ONCE];
        for (size_t i = 0; i < n; i++)
            which[i] = (uint32_t)(first + i);
        OWNED(rows) *rows = space_rows(view->space);
        features_expand(view->shard, view->space, which, n, rows);
        OWNED(rows) *hidden = network_represent(state->network, rows);
        float outputs[2 * ROWS_AT_ONCE];
        linear_apply(state->g, hidden, outputs);
        for (size_t i = 0; i < n; i++)
            keys[first + i] = fabsf(outputs[2 * i + 1] - outputs[2 * i]);
    }
}

static size_t head_size(const round_spec_t *spec, size_t n_labeled G_GNUC_UNUSED)
{
    return SHORTLIST_BATCHES * (size_t)spec->count;
}

/* Trains the learner as the fit did, this time for its representations. */
static int rank_shortlist(const selection_t *selection, choice_t *choice, err_t *err)
{
    const round_spec_t *spec = selection->spec;
    const targets_t *targets = selection->labeled->targets;
    g_autofree float *weights = round_class_weights(spec, targets);
    lesson_t lesson = {selection->labeled,   selection->head, (uint32_t)spec->epochs,
                       selection->fit->seed, weights,         .keep_representations = true};
    OWNED(outcome) *outcome = selection->learner->teach(selection->learner, &lesson, err);
    if (!outcome)
        return -1;
    OWNED(data_map) *map =
        data_map_new(targets, outcome->train_outputs, outcome->epochs, &spec->regions);
    const char *seen;
    OWNED(linear) *g = train_g(map, outcome->train_representations, &seen);
    if (!g) {
        choice->fallback =
            g_strconcat("margin stands in for cal-paper because g degenerates: ", seen, NULL);
        return 0;
    }
    size_t n = selection->head->rows->n;
    g_autofree float *outputs = g_new(float, 2 * n);
    g_autofree double *scores = g_new(double, n);
    linear_apply(g, outcome->probe_representations, outputs);
    for (size_t i = 0; i < n; i++)
        scores[i] = -fabsf(outputs[2 * i + 1] - outputs[2 * i]);
    choose_highest(choice, scores, n, n);
    return 0;
}

static int finish(const selection_t *selection, choice_t *choice, err_t *err)
{
    if (selection->learner->reads_texts)
        return rank_shortlist(selection, choice, err);
    if (selection->ranked[0].key > far_from_border)
        choice->fallback = g_strdup("g degenerates: it puts no item of the pool near the border "
                                    "between hard and ambiguous");
    return 0;
}

const strategy_t cal_paper_strategy = {
    .name = "cal-paper",
    .summary = "CAL as published: g on a small network's hidden layer, over the whole pool",
    .needs_model = true,
    .needs_labels = true,
    .reads_map = true,
    .fit = train,
    .open = open_state,
    .close = close_state,
    .score = score,
    .head_size = head_size,
    .select = finish,
};
