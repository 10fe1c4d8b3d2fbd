#include "cartography/learn/solvers.h"

#include <libsvm/svm.h>
#include <stdlib.h>

struct rbf {
    struct svm_model *model;
    struct svm_node *nodes; /* the model points into these */
    task_t task;
    uint32_t width;
    rows_t *support; /* the support vectors again, as they are stored */
};

static void stay_quiet(const char *text G_GNUC_UNUSED)
{
}

static int compare_nodes(const void *a, const void *b)
{
    return ((const struct svm_node *)a)->index - ((const struct svm_node *)b)->index;
}

/* libsvm wants each row's indices ascending. Fills `starts` with each row's first node. */
static struct svm_node *make_nodes(const rows_t *rows, struct svm_node **starts)
{
    struct svm_node *nodes =
        g_new(struct svm_node, rows->starts[rows->n] + rows->n * (rows->dense_dim + 1));
    struct svm_node *node = nodes;
    for (size_t i = 0; i < rows->n; i++) {
        row_t row = rows_get(rows, i);
        starts[i] = node;
        for (uint32_t j = 0; j < rows->dense_dim; j++)
            *node++ = (struct svm_node){(int)j + 1, row.dense[j]};
        for (size_t e = 0; e < row.n_entries; e++)
            node[e] = (struct svm_node){(int)(rows->dense_dim + row.columns[e]) + 1, row.values[e]};
        qsort(node, row.n_entries, sizeof *node, compare_nodes);
        node += row.n_entries;
        *node++ = (struct svm_node){-1, 0};
    }
    return nodes;
}

static double total_variance(const rows_t *rows, struct svm_node *const *starts)
{
    size_t n_columns = (size_t)rows->dense_dim + rows->sparse_dim + 1;
    g_autofree double *sums = g_new0(double, n_columns);
    double n = (double)rows->n, variance = 0;
    for (size_t i = 0; i < rows->n; i++) {
        for (const struct svm_node *node = starts[i]; node->index > 0; node++) {
            sums[node->index] += node->value;
            variance += node->value * node->value / n;
        }
    }
    for (size_t j = 0; j < n_columns; j++)
        variance -= sums[j] * sums[j] / (n * n);
    return variance;
}

/* Only for classes that occur: libsvm warns on stderr about the others. */
static int list_weights(const targets_t *targets, const float *class_weights, int *labels,
                        double *weights)
{
    g_autofree bool *listed = g_new0(bool, targets->width);
    int n = 0;
    for (size_t i = 0; i < targets->n; i++) {
        uint32_t k = targets->classes[i];
        if (!listed[k]) {
            listed[k] = true;
            labels[n] = (int)k;
            weights[n++] = class_weights[k];
        }
    }
    return n;
}

rbf_t *rbf_train(const rows_t *rows, const targets_t *targets, const solver_options_t *options,
                 double gamma)
{
    static gsize silenced;
    if (g_once_init_enter(&silenced)) {
        svm_set_print_string_function(stay_quiet);
        g_once_init_leave(&silenced, 1);
    }
    g_assert(targets->task != TASK_MULTILABEL);
    bool classify = targets->task == TASK_CLASSIFY;
    g_autofree struct svm_node **starts = g_new(struct svm_node *, rows->n);
    g_autofree double *y = g_new(double, rows->n), *weights = g_new(double, targets->width);
    g_autofree int *labels = g_new(int, targets->width);
    for (size_t i = 0; i < rows->n; i++)
        y[i] = classify ? (double)targets->classes[i] : targets->values[i];
    rbf_t *self = g_new(rbf_t, 1);
    *self = (rbf_t){NULL, make_nodes(rows, starts), targets->task, targets->width};
    if (gamma == 0) {
        double variance = total_variance(rows, starts);
        gamma = variance > 1e-12 ? 1 / variance : 1;
    }
    struct svm_parameter parameter = {
        .svm_type = classify ? C_SVC : EPSILON_SVR,
        .kernel_type = RBF,
        .gamma = gamma,
        .cache_size = 100,
        .eps = 1e-3,
        .C = options->cost,
        .p = options->epsilon,
        .shrinking = 1,
        .weight_label = labels,
        .weight = weights,
    };
    if (classify && options->class_weights)
        parameter.nr_weight = list_weights(targets, options->class_weights, labels, weights);
    self->model = svm_train(&(struct svm_problem){(int)rows->n, y, starts}, &parameter);
    self->support = rows_new(rows->dense_dim, rows->sparse_dim);
    for (int i = 0; i < self->model->l; i++)
        rows_add(self->support, rows_get(rows, (size_t)self->model->sv_indices[i] - 1));
    return self;
}

void rbf_destroy(rbf_t **self_p)
{
    if (!*self_p)
        return;
    svm_free_and_destroy_model(&(*self_p)->model);
    g_free((*self_p)->nodes);
    rows_destroy(&(*self_p)->support);
    g_clear_pointer(self_p, g_free);
}

static void count_votes(const rbf_t *self, const double *decisions, float *outputs)
{
    const int *labels = self->model->label;
    int n_classes = self->model->nr_class;
    memset(outputs, 0, self->width * sizeof *outputs);
    if (n_classes == 2 && self->width == 2) {
        outputs[labels[0]] = (float)(decisions[0] / 2);
        outputs[labels[1]] = (float)(-decisions[0] / 2);
        return;
    }
    for (int a = 0; a < n_classes; a++) {
        outputs[labels[a]]++;
        for (int b = a + 1; b < n_classes; b++)
            outputs[labels[*decisions++ > 0 ? a : b]]++;
    }
}

void rbf_apply(const rbf_t *self, const rows_t *rows, float *outputs)
{
    g_autofree struct svm_node **starts = g_new(struct svm_node *, rows->n);
    g_autofree struct svm_node *nodes G_GNUC_UNUSED = make_nodes(rows, starts);
    g_autofree double *decisions = g_new0(double, (size_t)self->width * self->width);
    for (size_t i = 0; i < rows->n; i++) {
        svm_predict_values(self->model, starts[i], decisions);
        if (self->task == TASK_REGRESS)
            outputs[i] = (float)decisions[0];
        else
            count_votes(self, decisions, outputs + i * self->width);
    }
}

void rbf_pack(const rbf_t *self, GByteArray *out)
{
    const struct svm_model *model = self->model;
    size_t k = (size_t)model->nr_class;
    rows_pack(self->support, out);
    pack_array(out, &model->param.gamma, 1, sizeof(double));
    pack_u32(out, (uint32_t)k);
    if (self->task == TASK_CLASSIFY) {
        pack_array(out, model->label, k, sizeof(int));
        pack_array(out, model->nSV, k, sizeof(int));
    }
    pack_array(out, model->rho, k * (k - 1) / 2, sizeof(double));
    for (size_t i = 0; i + 1 < k; i++)
        pack_array(out, model->sv_coef[i], self->support->n, sizeof(double));
}

static void unpack_classes(rbf_t *self, unpack_t *in)
{
    struct svm_model *model = self->model;
    model->label = unpack_array(in, (size_t)model->nr_class, sizeof(int));
    model->nSV = unpack_array(in, (size_t)model->nr_class, sizeof(int));
    int64_t total = 0;
    for (int c = 0; !in->failed && c < model->nr_class; c++) {
        unpack_require(in, (uint32_t)model->label[c] < self->width && model->nSV[c] >= 0);
        total += model->nSV[c];
    }
    unpack_require(in, total == model->l);
}

rbf_t *rbf_unpack(unpack_t *in, task_t task, uint32_t width, uint32_t dense_dim,
                  uint32_t sparse_dim)
{
    OWNED(rbf) *self = g_new(rbf_t, 1);
    *self = (rbf_t){.task = task, .width = width, .support = rows_unpack(in)};
    const rows_t *support = self->support;
    double gamma = 0;
    unpack_into(in, &gamma, sizeof gamma);
    size_t k = unpack_u32(in);
    bool classify = task == TASK_CLASSIFY;
    if (!support ||
        !unpack_require(in, support->n <= INT_MAX && support->dense_dim == dense_dim &&
                                support->sparse_dim == sparse_dim && task != TASK_MULTILABEL &&
                                (classify ? k >= 1 && k <= width : k == 2)))
        return NULL;
    /* libsvm frees these arrays, and GLib allocates with malloc too. */
    struct svm_model *model = self->model = g_new(struct svm_model, 1);
    *model = (struct svm_model){
        .param = {.svm_type = classify ? C_SVC : EPSILON_SVR, .kernel_type = RBF, .gamma = gamma},
        .nr_class = (int)k,
        .l = (int)support->n,
        .SV = g_new(struct svm_node *, support->n),
        .sv_coef = g_new0(double *, k),
    };
    self->nodes = make_nodes(support, model->SV);
    if (classify)
        unpack_classes(self, in);
    model->rho = unpack_array(in, k * (k - 1) / 2, sizeof(double));
    for (size_t i = 0; i + 1 < k; i++)
        model->sv_coef[i] = unpack_array(in, support->n, sizeof(double));
    return in->failed ? NULL : g_steal_pointer(&self);
}
