#include "cartography/learn/network.h"

#include "cartography/base/rng.h"
#include "cartography/learn/outputs.h"

#include <math.h>

enum {
    HIDDEN_LAYERS = 2,
    LAYERS = HIDDEN_LAYERS + 1,
    BATCH = 16,
    SKETCH_WIDTH = 300, /* as wide as the paper's word vectors */
    MAX_HIDDEN = 1024,
};

static const float dropout = 0.3f, rate = 1e-4f, decay = 0.01f, beta1 = 0.9f, beta2 = 0.999f;

/* A layer is inputs x outputs weights, and one more row for the bias. */
struct network {
    dense_t *layers[LAYERS];
};

static size_t input_width(uint32_t dense_dim)
{
    return dense_dim ? dense_dim : SKETCH_WIDTH;
}

static network_t *network_new(uint32_t dense_dim, uint32_t outputs)
{
    network_t *self = g_new(network_t, 1);
    size_t inputs = input_width(dense_dim), hidden = MIN(inputs, MAX_HIDDEN);
    self->layers[0] = dense_new(inputs + 1, hidden);
    self->layers[1] = dense_new(hidden + 1, hidden);
    self->layers[2] = dense_new(hidden + 1, outputs);
    return self;
}

void network_destroy(network_t **self_p)
{
    g_autofree network_t *self = g_steal_pointer(self_p);
    for (size_t l = 0; self && l < LAYERS; l++)
        dense_destroy(&self->layers[l]);
}

uint32_t network_hidden_width(const network_t *self)
{
    return (uint32_t)self->layers[1]->columns;
}

/* Scaled so that its values are about 1, as in a sum of word vectors. `out` starts as zeros. */
static void embed(const rows_t *rows, size_t i, float *out)
{
    size_t width = input_width(rows->dense_dim);
    row_t row = rows_get(rows, i);
    for (size_t d = 0; d < rows->dense_dim; d++)
        out[d] = row.dense[d];
    for (size_t e = 0; e < row.n_entries; e++) {
        uint64_t hash = rng_mix(0, row.columns[e]);
        out[(hash >> 1) % width] += hash & 1 ? row.values[e] : -row.values[e];
    }
    double squares = 0;
    for (size_t d = 0; d < width; d++)
        squares += (double)out[d] * out[d];
    dense_scale(out, squares > 1e-30 ? (float)sqrt((double)width / squares) : 0, width);
}

static void apply_layer(const dense_t *layer, const dense_t *in, dense_t *out)
{
    size_t inputs = layer->rows - 1;
    for (size_t i = 0; i < out->rows; i++)
        memcpy(dense_row(out, i), dense_row(layer, inputs), layer->stride * sizeof(float));
    dense_multiply_add(*out, 1, dense_plain(in), dense_slice(layer, 0, inputs));
}

/* With dropout unless `rng` is NULL. */
static void rectify(dense_t *values, rng_t *rng)
{
    for (size_t at = 0; at < values->rows * values->stride; at++) {
        float *value = &values->values[at];
        *value = MAX(*value, 0);
        if (rng && *value > 0)
            *value = rng_uniform(rng) < dropout ? 0 : *value / (1 - dropout);
    }
}

rows_t *network_represent(const network_t *self, const rows_t *rows)
{
    dense_t *values = dense_new(rows->n, input_width(rows->dense_dim));
    for (size_t i = 0; i < rows->n; i++)
        embed(rows, i, dense_row(values, i));
    for (size_t l = 0; l < HIDDEN_LAYERS; l++) {
        OWNED(dense) *in = values;
        values = dense_new(rows->n, self->layers[l]->columns);
        apply_layer(self->layers[l], in, values);
        rectify(values, NULL);
    }
    rows_t *hidden = rows_new(network_hidden_width(self), 0);
    for (size_t i = 0; i < rows->n; i++)
        rows_add(hidden, (row_t){dense_row(values, i), &(uint32_t){0}, &(float){0}, 0});
    dense_destroy(&values);
    return hidden;
}

typedef struct {
    network_t *network, *gradient, *mean, *square; /* the last two are Adam's moments */
    const lesson_t *lesson;
    rng_t rng;
    unsigned steps;
} trainer_t;

static void step_layer(float *restrict weights, float *restrict mean, float *restrict square,
                       const float *restrict gradient, size_t n, unsigned steps)
{
    float step = rate / (1 - powf(beta1, (float)steps));
    float unbias = 1 / (1 - powf(beta2, (float)steps));
    /* The 1e-20 keeps the moments of dead units from becoming subnormal, which is slow. */
    for (size_t i = 0; i < n / DENSE_LANES * DENSE_LANES; i++) {
        mean[i] = beta1 * mean[i] + (1 - beta1) * gradient[i] + 1e-20f;
        square[i] = beta2 * square[i] + (1 - beta2) * gradient[i] * gradient[i] + 1e-20f;
        weights[i] -=
            rate * decay * weights[i] + step * mean[i] / (sqrtf(square[i] * unbias) + 1e-8f);
    }
}

/* From the loss's gradient at a layer's outputs to that at its inputs, through their dropout. */
static dense_t *propagate(const dense_t *layer, const dense_t *in, const dense_t *errors)
{
    OWNED(dense) *turned = dense_new(errors->columns, errors->rows);
    OWNED(dense) *product = dense_new(in->columns, in->rows);
    dense_transpose(errors, turned);
    dense_multiply_add(*product, 1 / (1 - dropout), dense_plain(layer), *turned);
    dense_t *before = dense_new(in->rows, in->columns);
    dense_transpose(product, before);
    for (size_t at = 0; at < in->rows * in->stride; at++)
        before->values[at] = in->values[at] > 0 ? before->values[at] : 0;
    return before;
}

static void learn_layer(trainer_t *self, size_t l, const dense_t *in, const dense_t *errors)
{
    dense_t *gradient = self->gradient->layers[l];
    size_t inputs = gradient->rows - 1;
    dense_zero(gradient);
    dense_multiply_add(dense_slice(gradient, 0, inputs), 1, dense_turned(in, 0), *errors);
    dense_multiply_add(dense_slice(gradient, inputs, 1), 1, (factor_t){&(float){1}, 0, 0}, *errors);
    step_layer(self->network->layers[l]->values, self->mean->layers[l]->values,
               self->square->layers[l]->values, gradient->values, gradient->rows * gradient->stride,
               self->steps);
}

/* Turns item i's logits into the loss's gradient. */
static void compute_error(const lesson_t *lesson, size_t i, float *logits, float share)
{
    const targets_t *targets = lesson->train->targets;
    outputs_activate(targets->task, logits, targets->width, logits);
    if (targets->task == TASK_CLASSIFY && lesson->class_weights)
        share *= lesson->class_weights[targets->classes[i]];
    for (size_t c = 0; c < targets->width; c++)
        logits[c] = share * (logits[c] - targets_value(targets, i, c));
}

static void train_batch(trainer_t *self, const uint32_t *items, size_t n, float *outputs)
{
    const examples_t *train = self->lesson->train;
    dense_t *const *layers = self->network->layers;
    dense_t *values[LAYERS + 1] = {dense_new(n, layers[0]->rows - 1)};
    for (size_t i = 0; i < n; i++)
        embed(train->rows, items[i], dense_row(values[0], i));
    for (size_t l = 0; l < LAYERS; l++) {
        values[l + 1] = dense_new(n, layers[l]->columns);
        apply_layer(layers[l], values[l], values[l + 1]);
        if (l < HIDDEN_LAYERS)
            rectify(values[l + 1], &self->rng);
    }
    dense_t *errors = values[LAYERS];
    for (size_t i = 0; i < n; i++) {
        float *logits = dense_row(errors, i);
        memcpy(outputs + items[i] * errors->columns, logits, errors->columns * sizeof *logits);
        compute_error(self->lesson, items[i], logits, 1 / (float)n);
    }
    self->steps++;
    for (size_t l = LAYERS; l-- > 0;) {
        OWNED(dense) *in = values[l];
        OWNED(dense) *after = errors;
        errors = l ? propagate(layers[l], in, after) : NULL;
        learn_layer(self, l, in, after);
    }
}

/* Uniform within one over the root of the inputs, as in PyTorch. */
static void initialize(dense_t *layer, rng_t *rng)
{
    double bound = 1 / sqrt((double)(layer->rows - 1));
    for (size_t i = 0; i < layer->rows; i++)
        for (size_t j = 0; j < layer->columns; j++)
            dense_row(layer, i)[j] = (float)(bound * (2 * rng_uniform(rng) - 1));
}

network_t *network_train(const lesson_t *lesson, float *outputs)
{
    size_t n = lesson->train->rows->n;
    uint32_t dim = lesson->train->rows->dense_dim, width = lesson->train->targets->width;
    OWNED(network) *gradient = network_new(dim, width);
    OWNED(network) *mean = network_new(dim, width);
    OWNED(network) *square = network_new(dim, width);
    trainer_t self = {network_new(dim, width),
                      gradient,
                      mean,
                      square,
                      lesson,
                      rng_seeded(lesson->seed, "network")};
    for (size_t l = 0; l < LAYERS; l++)
        initialize(self.network->layers[l], &self.rng);
    for (size_t epoch = 0; epoch < lesson->epochs; epoch++) {
        g_autofree uint32_t *order = rng_permutation(&self.rng, n);
        for (size_t first = 0; first < n; first += BATCH)
            train_batch(&self, order + first, MIN(BATCH, n - first), outputs + epoch * n * width);
    }
    return self.network;
}

void network_pack(const network_t *self, GByteArray *out)
{
    for (size_t l = 0; l < HIDDEN_LAYERS; l++)
        pack_array(out, self->layers[l]->values, self->layers[l]->rows * self->layers[l]->stride,
                   sizeof(float));
}

network_t *network_unpack(unpack_t *in, uint32_t dense_dim)
{
    OWNED(network) *self = network_new(dense_dim, 1);
    for (size_t l = 0; l < HIDDEN_LAYERS; l++)
        unpack_into(in, self->layers[l]->values,
                    self->layers[l]->rows * self->layers[l]->stride * sizeof(float));
    return in->failed ? NULL : g_steal_pointer(&self);
}
