/* Cartography Active Learning as Zhang and Plank (2021) published it: a network's own training
 * dynamics mark the hard items, a linear g learns those from the hidden layer, and the batch is the
 * part of the whole pool on which g is closest to one half. */
#include "cartography/learn/network.h"
#include "cartography/learn/solvers.h"
#include "cartography/strategies/choose.h"

#include <math.h>

enum {
    EPOCHS = 30,
    ROWS_AT_ONCE = 128,
};

/* A logit of g beyond which an item is not near the border: odds of about 3 to 1. */
static const float far_from_border = 1.1f;

typedef struct {
    network_t *network;
    linear_t *g;
} state_t;

static int train(const round_spec_t *spec, const examples_t *labeled, fit_t *fit,
                 err_t *err G_GNUC_UNUSED)
{
    size_t n = labeled->rows->n, n_hard = 0;
    g_autofree float *weights = round_class_weights(spec, labeled->targets);
    g_autofree float *outputs = g_new(float, EPOCHS *n * labeled->targets->width);
    lesson_t lesson = {labeled, .epochs = EPOCHS, .seed = fit->seed, .class_weights = weights};
    OWNED(network) *network = network_train(&lesson, outputs);
    data_map_destroy(&fit->map);
    fit->map = data_map_new(labeled->targets, outputs, EPOCHS, &spec->regions);

    OWNED(targets) *hard = targets_new(TASK_CLASSIFY, n, 2);
    for (size_t i = 0; i < n; i++)
        n_hard += hard->classes[i] = fit->map->points[i].region == REGION_HARD;
    if (n_hard == 0 || n_hard == n) {
        fit->strategy = strategy_find("random");
        fit->fallback = g_strdup_printf("random stands in for cal-paper because g degenerates: %s "
                                        "labeled item is hard, so g sees one class",
                                        n_hard ? "every" : "no");
        return 0;
    }
    OWNED(rows) *hidden = network_represent(network, labeled->rows);
    solver_options_t options = {LOSS_LOGISTIC, .cost = 1, .tolerance = 0.01, .bias = 1};
    OWNED(linear) *g = solver_train(hidden, hard, &options);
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
    state_t *state = g_new(state_t, 1);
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

static size_t head_size(const round_spec_t *spec G_GNUC_UNUSED, task_t task G_GNUC_UNUSED)
{
    return 1;
}

static int check_border(const selection_t *selection, choice_t *choice, err_t *err G_GNUC_UNUSED)
{
    if (selection->ranked[0].key > far_from_border)
        choice->fallback = g_strdup("g degenerates: it puts no item of the pool near the border "
                                    "between hard and ambiguous");
    return 0;
}

const strategy_t cal_paper_strategy = {
    .name = "cal-paper",
    .summary = "CAL as published: g on a small network's hidden layer, over the whole pool",
    .needs_model = true,
    .fit = train,
    .open = open_state,
    .close = close_state,
    .score = score,
    .head_size = head_size,
    .select = check_border,
};
