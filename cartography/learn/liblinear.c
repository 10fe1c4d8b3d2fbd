#include "cartography/learn/solvers.h"

#include "cartography/base/rng.h"

#include <linear.h>
#include <stdlib.h>

/* The bias of a class that has no examples, or of the only one that has. */
static const float certain = 30;

static void stay_quiet(const char *text G_GNUC_UNUSED)
{
}

/* The dual solver shuffles with rand(), whose one state all threads would share. This takes the C
 * library's place, and gives a thread that is solving a sequence of its own. */
static _Thread_local rng_t *shuffler;

__attribute__((visibility("default"))) int rand(void)
{
    return (int)(shuffler ? (long)(rng_next(shuffler) >> 33) : random());
}

static struct model *solve(const struct problem *problem, const struct parameter *parameter)
{
    rng_t rng = rng_seeded(0, "liblinear");
    shuffler = &rng;
    struct model *solved = train(problem, parameter);
    shuffler = NULL;
    return solved;
}

typedef struct {
    struct problem problem;
    struct feature_node *nodes;
} problem_t;

/* Features are numbered from 1: the dense columns, the model's slots, then the bias. */
static problem_t pose(const linear_t *model, const rows_t *rows, double bias)
{
    int n_features = (int)(model->dense_dim + model->n_slots);
    problem_t self = {
        {(int)rows->n, n_features, g_new(double, rows->n), g_new(struct feature_node *, rows->n),
         bias},
        g_new(struct feature_node, rows->starts[rows->n] + rows->n * (rows->dense_dim + 2)),
    };
    struct feature_node *node = self.nodes;
    for (size_t i = 0; i < rows->n; i++) {
        row_t row = rows_get(rows, i);
        self.problem.x[i] = node;
        for (uint32_t j = 0; j < rows->dense_dim; j++)
            *node++ = (struct feature_node){(int)j + 1, row.dense[j]};
        for (size_t e = 0; e < row.n_entries; e++)
            *node++ = (struct feature_node){(int)(rows->dense_dim + model->slots[row.columns[e]]),
                                            row.values[e]};
        *node++ = (struct feature_node){n_features, bias};
        *node++ = (struct feature_node){-1, 0};
    }
    return self;
}

static void copy_weights(linear_t *model, uint32_t k, const double *weights, double bias,
                         double scale)
{
    for (size_t j = 0; j < model->dense_dim; j++)
        model->dense_weights[j * model->stride + k] = (float)(scale * *weights++);
    for (size_t slot = 1; slot < model->n_slots; slot++)
        model->sparse_weights[slot * model->stride + k] = (float)(scale * *weights++);
    model->bias[k] = (float)(scale * bias * *weights);
}

static struct parameter parameters(int solver, const solver_options_t *options)
{
    return (struct parameter)
    {
        .solver_type = solver, .eps = options->tolerance, .C = options->cost, .p = options->epsilon,
#if defined(LIBLINEAR_VERSION) && LIBLINEAR_VERSION >= 240
        .regularize_bias = 1,
#endif
    };
}

/* Scores are centered first, because liblinear pulls the bias towards zero too. */
static void fit_scores(linear_t *model, struct problem *problem, const targets_t *targets,
                       const solver_options_t *options)
{
    double mean, deviation;
    targets_spread(targets, &mean, &deviation);
    for (size_t i = 0; i < targets->n; i++)
        problem->y[i] = targets->values[i] - mean;
    struct parameter parameter = parameters(L2R_L2LOSS_SVR, options);
    struct model *solved = solve(problem, &parameter);
    copy_weights(model, 0, solved->w, options->bias, 1);
    model->bias[0] += (float)mean;
    free_and_destroy_model(&solved);
}

/* Class k against the rest. With two classes in all, one solution serves both. */
static void fit_class(linear_t *model, struct problem *problem, const targets_t *targets,
                      const solver_options_t *options, uint32_t k, bool is_pair)
{
    size_t n_members = 0;
    for (size_t i = 0; i < targets->n; i++) {
        bool member = targets_value(targets, i, k) > 0.5f;
        problem->y[i] = member ? 1 : -1;
        n_members += member;
    }
    if (n_members == 0 || n_members == targets->n) {
        model->bias[k] = n_members ? certain : -certain;
        if (is_pair)
            model->bias[0] = -model->bias[k];
        return;
    }
    static const int solvers[] = {[LOSS_LOGISTIC] = L2R_LR,
                                  [LOSS_SQUARED_HINGE] = L2R_L2LOSS_SVC,
                                  [LOSS_SQUARED_HINGE_DUAL] = L2R_L2LOSS_SVC_DUAL};
    struct parameter parameter = parameters(solvers[options->loss], options);
    const float *class_weights = options->class_weights;
    parameter.nr_weight = 2;
    parameter.weight_label = (int[]){1, -1};
    parameter.weight = (double[]){class_weights ? class_weights[k] : 1,
                                  class_weights && is_pair ? class_weights[0] : 1};
    struct model *solved = solve(problem, &parameter);
    double sign = solved->label[0];
    copy_weights(model, k, solved->w, options->bias, is_pair ? sign / 2 : sign);
    if (is_pair)
        copy_weights(model, 0, solved->w, options->bias, -sign / 2);
    free_and_destroy_model(&solved);
}

linear_t *solver_train(const rows_t *rows, const targets_t *targets,
                       const solver_options_t *options)
{
    static gsize silenced;
    if (g_once_init_enter(&silenced)) {
        set_print_string_function(stay_quiet);
        g_once_init_leave(&silenced, 1);
    }
    linear_t *model = linear_new(rows, targets->width);
    problem_t posed = pose(model, rows, options->bias);
    if (targets->task == TASK_REGRESS)
        fit_scores(model, &posed.problem, targets, options);
    else if (targets->task == TASK_CLASSIFY && targets->width == 2)
        fit_class(model, &posed.problem, targets, options, 1, true);
    else
        for (uint32_t k = 0; k < targets->width; k++)
            fit_class(model, &posed.problem, targets, options, k, false);
    g_free(posed.problem.y);
    g_free(posed.problem.x);
    g_free(posed.nodes);
    return model;
}
