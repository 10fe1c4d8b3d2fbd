#include "cartography/strategies/border.h"

#include "cartography/learn/out_of_fold.h"
#include "cartography/learn/outputs.h"
#include "cartography/learn/solvers.h"

#include <math.h>

enum {
    FOLDS = 3,
    FOLD_EPOCHS = 5,
    N_SIGNS = 4,
    RBF_MAX_ITEMS = 4000, /* its time grows with their square */
};

/* Adds `share` of the four signs of doubt that need no label. Epochs lie `step` floats apart. */
static void add_signs(task_t task, const float *outputs, size_t step, uint32_t width, float share,
                      float *signs)
{
    g_autofree float *mean = g_new0(float, 2 * width);
    float *activated = mean + width;
    for (size_t epoch = 0; epoch < FOLD_EPOCHS; epoch++)
        for (size_t k = 0; k < width; k++)
            mean[k] += outputs[epoch * step + k] / FOLD_EPOCHS;
    contest_t overall = outputs_contest(task, mean, width);
    const float *last = outputs + (FOLD_EPOCHS - 1) * step;
    double sum = 0, squares = 0, agreeing = 0;
    for (const float *epoch = outputs; epoch <= last; epoch += step) {
        outputs_activate(task, epoch, width, activated);
        sum += activated[overall.first];
        squares += (double)activated[overall.first] * activated[overall.first];
        agreeing += task == TASK_CLASSIFY ? outputs_best(epoch, width) == overall.first
                                          : (epoch[overall.first] > mean[overall.first]);
    }
    /* A score has no margin. Its level stands in, since errors are often larger at one end. */
    bool is_score = task == TASK_REGRESS;
    signs[0] += share * (is_score ? mean[0] : overall.margin);
    signs[1] += share * (is_score ? fabsf(last[0] - outputs[0])
                                  : outputs_contest(task, last, width).margin);
    signs[2] += share * (float)sqrt(fmax(0, squares / FOLD_EPOCHS - pow(sum / FOLD_EPOCHS, 2)));
    signs[3] += share * (float)agreeing / FOLD_EPOCHS;
}

/* One row for each of n items, averaged over the models. `outputs` is models x epochs x n. */
static rows_t *describe(task_t task, const float *outputs, size_t models, size_t n, uint32_t width)
{
    g_autofree float *signs = g_new0(float, n *N_SIGNS);
    for (size_t model = 0; model < models; model++)
        for (size_t i = 0; i < n; i++)
            add_signs(task, outputs + (model * FOLD_EPOCHS * n + i) * width, n * width, width,
                      1 / (float)models, signs + i * N_SIGNS);
    return rows_from_dense(signs, n, N_SIGNS);
}

/* Both by the training rows' mean and deviation. */
static void standardize(rows_t *train, rows_t *other)
{
    for (size_t j = 0; j < N_SIGNS; j++) {
        double mean = 0, variance = 0, n = (double)train->n;
        for (size_t i = 0; i < train->n; i++)
            mean += train->dense[i * N_SIGNS + j] / n;
        for (size_t i = 0; i < train->n; i++)
            variance += pow(train->dense[i * N_SIGNS + j] - mean, 2) / n;
        double scale = variance > 1e-12 ? 1 / sqrt(variance) : 0;
        for (rows_t *const *rows = (rows_t *[]){train, other, NULL}; *rows; rows++)
            for (float *sign = (*rows)->dense + j; sign < (*rows)->dense + (*rows)->n * N_SIGNS;
                 sign += N_SIGNS)
                *sign = (float)((*sign - mean) * scale);
    }
}

/* Lists the items that g trains on, and returns whether each is hard. */
static targets_t *choose_items(const round_spec_t *spec, const data_map_t *map, uint32_t *chosen)
{
    size_t most = strcmp(spec->g, "rbf") == 0 ? RBF_MAX_ITEMS : map->n;
    targets_t *hard = targets_new(TASK_CLASSIFY, map->n, 2);
    hard->n = 0;
    for (size_t i = 0; i < map->n && hard->n < most; i++) {
        if (spec->without_easy && map->points[i].region == REGION_EASY)
            continue;
        chosen[hard->n] = (uint32_t)i;
        hard->classes[hard->n++] = map->points[i].region == REGION_HARD;
    }
    return hard;
}

static void train_and_decide(const round_spec_t *spec, const rows_t *train, const targets_t *hard,
                             const rows_t *head, float *decisions)
{
    const solver_options_t options = {LOSS_LOGISTIC, .cost = 1, .tolerance = 1e-3, .bias = 1};
    g_autofree float *outputs = g_new(float, 2 * head->n);
    if (strcmp(spec->g, "rbf") == 0) {
        OWNED(rbf) *g = rbf_train(train, hard, &options, 0);
        rbf_apply(g, head, outputs);
    } else {
        OWNED(linear) *g = solver_train(train, hard, &options);
        linear_apply(g, head, outputs);
    }
    for (size_t i = 0; i < head->n; i++)
        decisions[i] = outputs[2 * i + 1] - outputs[2 * i];
}

int border_decide(const selection_t *selection, float *decisions, const char **degenerate,
                  err_t *err)
{
    const targets_t *labels = selection->labeled->targets;
    OWNED(out_of_fold) *dynamics =
        out_of_fold_new(selection->learner, selection->labeled, selection->head, FOLDS, FOLD_EPOCHS,
                        selection->fit->seed, err);
    if (!dynamics)
        return -1;
    OWNED(data_map) *map =
        data_map_new(labels, dynamics->held_out, FOLD_EPOCHS, &selection->spec->regions);
    g_autofree uint32_t *chosen = g_new(uint32_t, labels->n);
    OWNED(targets) *hard = choose_items(selection->spec, map, chosen);
    if (!targets_vary(hard)) {
        memset(decisions, 0, dynamics->n_probe * sizeof *decisions);
        *degenerate = hard->classes[0] ? "only hard items" : "no hard item";
        return 0;
    }
    OWNED(rows) *all = describe(labels->task, dynamics->held_out, 1, labels->n, labels->width);
    OWNED(rows) *train = rows_select(all, chosen, hard->n);
    OWNED(rows) *head =
        describe(labels->task, dynamics->probe, dynamics->folds, dynamics->n_probe, labels->width);
    standardize(train, head);
    train_and_decide(selection->spec, train, hard, head, decisions);
    return 0;
}
