#include "cartography/encoder/projection.h"

#include "cartography/encoder/kernels.h"

/* A CPU without VNNI adds two products of a byte and a weight in 16 bits, and saturates.
 * 2 x 255 x 64 just fits. Every CPU uses this range, so that all compute the same model. */
static const float WEIGHT_LIMIT = 64;

struct projection {
    size_t n_in, n_out;
    matmul_t *matmul;
    float *bias;
    float *weight_steps, *weight_sums; /* of each output; NULL in float32 */
};

/* Caller frees. */
static int8_t *quantize_weights(projection_t *self, const float *weights)
{
    int8_t *bytes = g_new(int8_t, self->n_out * self->n_in);
    self->weight_steps = g_new(float, self->n_out);
    self->weight_sums = g_new(float, self->n_out);
    g_autofree float *spread = g_new(float, self->n_in);
    for (size_t i = 0; i < self->n_out; i++) {
        float gain = kernel_spread(spread, weights + i * self->n_in, self->n_in);
        float step = kernel_quantize_weights(bytes + i * self->n_in, &self->weight_sums[i], spread,
                                             WEIGHT_LIMIT, self->n_in);
        self->weight_steps[i] = step / gain;
    }
    return bytes;
}

projection_t *projection_new(const affine_t *parts, size_t n, precision_t precision, err_t *err)
{
    size_t part_out = parts->weight.rows;
    OWNED(projection) *self = g_new0(projection_t, 1);
    self->n_in = parts->weight.columns;
    self->n_out = n * part_out;
    self->bias = g_new(float, self->n_out);
    g_autofree float *weights = g_new(float, self->n_out * self->n_in);
    for (size_t i = 0; i < n; i++) {
        tensor_read(&parts[i].weight, 0, part_out, weights + i * part_out * self->n_in);
        tensor_read(&parts[i].bias, 0, 1, self->bias + i * part_out);
    }
    g_autofree void *bytes = precision == PRECISION_INT8 ? quantize_weights(self, weights) : NULL;
    self->matmul = matmul_new(bytes ? bytes : weights, self->n_in, self->n_out, precision, err);
    return self->matmul ? g_steal_pointer(&self) : NULL;
}

void projection_destroy(projection_t **self_p)
{
    projection_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    matmul_destroy(&self->matmul);
    g_free(self->bias);
    g_free(self->weight_steps);
    g_free(self->weight_sums);
    g_free(self);
}

size_t projection_scratch_size(const projection_t *self)
{
    return TILE_ROWS * self->n_in +
           MAX(self->n_in * sizeof(float), matmul_scratch_size(self->matmul));
}

/* Each row gets a range of its own, which is more exact than one for the tile, and keeps a text
 * from depending on its neighbors. */
static void multiply_bytes(const projection_t *self, const float *in, float *out, uint8_t *bytes)
{
    quantized_t rows[TILE_ROWS];
    float *spread = (float *)(bytes + TILE_ROWS * self->n_in);
    for (size_t i = 0; i < TILE_ROWS; i++) {
        kernel_spread(spread, in + i * self->n_in, self->n_in);
        rows[i] = kernel_quantize(bytes + i * self->n_in, spread, self->n_in);
    }
    matmul_run(self->matmul, bytes, out, spread);
    for (size_t i = 0; i < TILE_ROWS; i++)
        kernel_dequantize(out + i * self->n_out, rows[i], self->weight_sums, self->weight_steps,
                          self->bias, self->n_out);
}

void projection_apply(const projection_t *self, const float *in, float *out, void *scratch)
{
    if (self->weight_steps) {
        multiply_bytes(self, in, out, scratch);
        return;
    }
    matmul_run(self->matmul, in, out, scratch);
    for (size_t i = 0; i < TILE_ROWS; i++)
        kernel_add(out + i * self->n_out, self->bias, self->n_out);
}
