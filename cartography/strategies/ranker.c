#include "cartography/strategies/ranker.h"

#include "cartography/geometry/similarity.h"
#include "cartography/kernels/kernels.h"
#include "cartography/learn/solvers.h"

#include <math.h>

/* The class's weight over that of all other items together, and C for weights whose mean is 1. */
static const double outweighs = 20, cost = 0.11;
/* An encoder's vectors are far more alike than n-grams, and at full length would drown them. */
static const float vector_scale = 0.5f;

/* Beside n-grams, a vector may promote a text and never demote it: its part of the decision counts
 * as at least `floor`, that of the average text outside the class. Encoders judge the topic, and
 * the last members to be found are those with the right words on an odd topic. */
struct ranker {
    linear_t *model; /* two opposite outputs, of which the second is the class's */
    scorer_t *scorer;
    float floor;
    float *vector_weights; /* those of that output */
};

static float *weights_of_vectors(const linear_t *model)
{
    float *weights = g_new(float, model->dense_dim + 1);
    for (size_t j = 0; j < model->dense_dim; j++)
        weights[j] = model->dense_weights[j * model->stride + 1];
    return weights;
}

static float find_floor(const linear_t *model, const rows_t *rows, const targets_t *member)
{
    if (!rows->dense_dim || !rows->sparse_dim)
        return -INFINITY;
    g_autofree float *weights = weights_of_vectors(model);
    double sum = 0, others = 0;
    for (size_t i = 0; i < rows->n; i++)
        if (!member->classes[i])
            sum += kernels()->dot(rows_get(rows, i).dense, weights, rows->dense_dim), others++;
    return (float)(sum / others);
}

/* The factor that gives the vectors the wanted root mean square length. */
static float find_scale(const rows_t *rows)
{
    double squares = 0;
    for (size_t at = 0; at < rows->n * rows->dense_dim; at++)
        squares += (double)rows->dense[at] * rows->dense[at];
    double length = rows->sparse_dim ? vector_scale : 1;
    return squares > 1e-30 ? (float)(length / sqrt(squares / (double)rows->n)) : 1;
}

static linear_t *solve(const rows_t *rows, const targets_t *member, size_t members)
{
    double n = (double)rows->n;
    float weights[] = {(float)(n / (n - (double)members)),
                       (float)(outweighs * n / (double)members)};
    solver_options_t options = {.loss = LOSS_SQUARED_HINGE,
                                .cost = cost / (1 + outweighs),
                                .tolerance = 0.001,
                                .bias = 1,
                                .class_weights = weights};
    OWNED(rows) *scaled = rows_select(rows, NULL, 0);
    rows_append(scaled, rows);
    float scale = find_scale(rows);
    for (size_t at = 0; at < rows->n * rows->dense_dim; at++)
        scaled->dense[at] *= scale;
    linear_t *model = solver_train(scaled, member, &options);
    for (size_t at = 0; at < (size_t)model->dense_dim * model->stride; at++)
        model->dense_weights[at] *= scale;
    return model;
}

void ranker_train(const examples_t *labeled, uint32_t class, GByteArray *out)
{
    OWNED(targets) *member = targets_new(TASK_CLASSIFY, labeled->rows->n, 2);
    size_t members = 0;
    for (size_t i = 0; i < member->n; i++)
        members += member->classes[i] = targets_value(labeled->targets, i, class) > 0;
    if (!targets_vary(member))
        return;
    OWNED(linear) *model = solve(labeled->rows, member, members);
    float floor = find_floor(model, labeled->rows, member);
    linear_pack(model, out);
    pack_array(out, &floor, 1, sizeof floor);
}

ranker_t *ranker_open(unpack_t *in, const space_t *space)
{
    OWNED(ranker) *self = g_new0(ranker_t, 1);
    const linear_t *model = self->model = linear_unpack(in);
    unpack_into(in, &self->floor, sizeof self->floor);
    if (!model || !unpack_require(in, model->width == 2 && model->dense_dim == space->dense_dim &&
                                          model->sparse_dim == space_sparse_dim(space)))
        return NULL;
    self->scorer = scorer_new(model, space);
    self->vector_weights = weights_of_vectors(model);
    return g_steal_pointer(&self);
}

void ranker_destroy(ranker_t **self_p)
{
    g_autofree ranker_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    scorer_destroy(&self->scorer);
    linear_destroy(&self->model);
    g_free(self->vector_weights);
}

void ranker_score(const ranker_t *self, const features_t *shard, float *keys)
{
    size_t dim = isfinite(self->floor) ? self->model->dense_dim : 0;
    g_autofree float *outputs = g_new(float, 2 * shard->n + 1), *vector = g_new(float, dim + 1);
    scorer_apply(self->scorer, shard, outputs);
    for (size_t i = 0; i < shard->n; i++) {
        float lift = 0;
        if (dim) {
            vectors_get(shard->vectors, i, vector);
            lift = fmaxf(0, self->floor - kernels()->dot(vector, self->vector_weights, dim));
        }
        keys[i] = -2 * (outputs[2 * i + 1] + lift);
    }
}
