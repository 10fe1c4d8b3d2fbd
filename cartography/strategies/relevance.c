/* Relevance sampling: the likeliest members of one class, or of each class in turn. */
#include "cartography/strategies/relevance.h"

#include "cartography/learn/outputs.h"
#include "cartography/strategies/choose.h"
#include "cartography/strategies/ranker.h"

#include <math.h>

#define EVERY_CLASS UINT32_MAX

static int find_target(const round_spec_t *spec, const examples_t *labeled, fit_t *fit, err_t *err)
{
    uint32_t target = EVERY_CLASS;
    for (uint32_t c = 0; spec->target && spec->classes && c < spec->classes->n; c++)
        if (g_str_equal(spec->target, strings_get(spec->classes, c)))
            target = c;
    if (spec->target && target >= labeled->targets->width)
        return err_set(err, ERR_INPUT, "no item is labeled '%s' yet: label one, or use --keywords",
                       spec->target);
    GByteArray *out = g_byte_array_new();
    pack_u32(out, target);
    if (spec->target)
        ranker_train(labeled, target, out);
    fit->extra = g_byte_array_free_to_bytes(out);
    return 0;
}

typedef struct {
    uint32_t target;
    ranker_t *ranker; /* NULL where the round's own model ranks */
} search_t;

static void close_search(void *state)
{
    g_autofree search_t *search = state;
    ranker_destroy(&search->ranker);
}

static void *open_search(const fit_t *fit, const space_t *space)
{
    unpack_t in = fit_extra(fit);
    search_t *search = g_new0(search_t, 1);
    search->target = unpack_u32(&in);
    search->ranker = in.left ? ranker_open(&in, space) : NULL;
    if (unpack_require(&in, search->target < fit->model->width || search->target == EVERY_CLASS))
        return search;
    close_search(search);
    return NULL;
}

static void score(const shard_view_t *view, float *keys)
{
    const search_t *search = view->state;
    if (search->ranker) {
        ranker_score(search->ranker, view->shard, keys);
        return;
    }
    uint32_t width = view->fit->model->width, target = search->target;
    for (size_t i = 0; i < view->shard->n; i++) {
        const float *outputs = view->outputs + i * width;
        keys[i] = -choose_lead(view->fit, outputs,
                               target == EVERY_CLASS ? outputs_best(outputs, width) : target);
    }
}

static size_t head_size(const round_spec_t *spec, size_t n_labeled)
{
    return spec->target ? (size_t)spec->count : choose_sample_size(spec, n_labeled);
}

static int take_turns(const selection_t *selection, choice_t *choice, err_t *err G_GNUC_UNUSED)
{
    const fit_t *fit = selection->fit;
    size_t n = selection->head->rows->n, width = fit->model->width;
    g_autofree float *probabilities = choose_probabilities(fit, selection->head->rows);
    g_autofree double *leads = g_new(double, n);
    g_autofree uint32_t *classes = g_new(uint32_t, n);
    for (size_t i = 0; i < n; i++) {
        leads[i] = -selection->ranked[i].key;
        classes[i] = selection->spec->target
                         ? 0
                         : outputs_best(probabilities + i * width, fit->model->width);
    }
    choose_in_turns(choice, leads, classes, n);
    return 0;
}

const strategy_t relevance_strategy = {
    .name = "relevance",
    .summary = "The likeliest members of the --target class, or of each class in turn",
    .needs_model = true,
    .balanced = true,
    .options = (const param_t[]){RELEVANCE_OPTIONS, {0}},
    .fit = find_target,
    .open = open_search,
    .close = close_search,
    .score = score,
    .head_size = head_size,
    .select = take_turns,
};
