#include "cartography/base/rng.h"
#include "cartography/encoder/kernels.h"
#include "cartography/encoder/packing.h"
#include "tests/support/inputs.h"
#include "tests/support/test.h"

#include <math.h>

TEST(gelu_matches_the_error_function)
{
    float x[2001];
    for (int i = 0; i <= 2000; i++)
        x[i] = (float)(i - 1000) / 64;
    kernel_gelu(x, G_N_ELEMENTS(x));
    for (int i = 0; i <= 2000; i++) {
        double in = (i - 1000) / 64.0;
        ck_assert_double_eq_tol(x[i], in / 2 * (1 + erf(in / M_SQRT2)), 1e-6);
    }
}

TEST(layer_norm_divides_by_the_population_deviation)
{
    float x[] = {1, 5};
    kernel_layer_norm(x, (float[]){1, 3}, (float[]){0, 10}, 0, 2);
    ck_assert_float_eq_tol(x[0], -1, 1e-6f);
    ck_assert_float_eq_tol(x[1], 13, 1e-6f);
}

TEST(half_floats_are_widened)
{
    const uint16_t bits[] = {0x3c00, 0xc100, 0x0001, 0x7c00};
    float out[4];
    tensor_t tensor = {(const uint8_t *)bits, TENSOR_F16, 1, 4};
    tensor_read(&tensor, 0, 1, out);
    ck_assert(out[0] == 1 && out[1] == -2.5f && out[2] == 0x1p-24f && !isfinite(out[3]));
    tensor.type = TENSOR_BF16;
    tensor_read(&tensor, 0, 1, out);
    ck_assert(out[0] == 0x1p-7f && out[1] == -8);
}

static double attend_plainly(const attention_t *head, size_t query, size_t column)
{
    double sum = 0, total = 0;
    for (size_t key = 0; key < head->length; key++) {
        double score = 0;
        for (size_t k = 0; k < head->size; k++)
            score += head->queries[query * head->stride + k] * head->keys[key * head->stride + k];
        score /= sqrt((double)head->size);
        double weight = exp(score + head->distance_bias[(ptrdiff_t)key - (ptrdiff_t)query]);
        sum += weight * head->values[key * head->stride + column];
        total += weight;
    }
    return sum / total;
}

PROPERTY_TEST(attention_matches_plain_loops, 8)
{
    rng_t rng = rng_seeded((uint64_t)seed, "attention");
    size_t length = 1 + rng_below(&rng, 70), size = 1 + rng_below(&rng, 70);
    const float *in = random_floats(&rng, (length + ATTENTION_ROWS) * 3 * size);
    attention_t head = {in,
                        in + size,
                        in + 2 * size,
                        length,
                        size,
                        3 * size,
                        .distance_bias = random_floats(&rng, 2 * length) + length,
                        .out = random_floats(&rng, length * size),
                        .out_stride = size};
    kernel_attention(&head, random_floats(&rng, kernel_attention_scratch(length, size)));
    double worst = 0;
    for (size_t token = 0; token < length; token++)
        for (size_t j = 0; j < size; j++)
            worst += pow(head.out[token * size + j] - attend_plainly(&head, token, j), 2);
    ck_assert_double_lt(sqrt(worst), 1e-4);
}

/* The largest bytes times the largest weights, which overflow 16-bit sums of 8-bit weights. */
TEST(int8_products_do_not_saturate)
{
    enum {
        N = 64
    };
    static float weights[2 * N], in[TILE_ROWS * N], out[TILE_ROWS * 2];
    for (size_t i = 0; i < G_N_ELEMENTS(weights); i++)
        weights[i] = i < N ? 0.5f : -0.25f;
    for (size_t i = 0; i < G_N_ELEMENTS(in); i++)
        in[i] = 3;
    const float bias[] = {1, 2};
    affine_t layer = {{(const uint8_t *)weights, TENSOR_F32, 2, N},
                      {(const uint8_t *)bias, TENSOR_F32, 1, 2}};
    err_t err = {0};
    OWNED(projection) *projection = projection_new(&layer, 1, PRECISION_INT8, &err);
    ck_assert_msg(projection, "%s", err.message);
    void *scratch = g_aligned_alloc(projection_scratch_size(projection), 1, MATMUL_ALIGNMENT);
    projection_apply(projection, in, out, scratch);
    g_aligned_free(scratch);
    ck_assert_float_eq_tol(out[0], 97, 1e-3f);
    ck_assert_float_eq_tol(out[2 * TILE_ROWS - 1], -46, 1e-3f);
}

PROPERTY_TEST(packing_takes_every_text_once_and_wastes_little, 10)
{
    enum {
        N = 2000
    };
    rng_t rng = rng_seeded((uint64_t)seed, "lengths");
    token_ids_t texts[N];
    size_t total = 0, computed = 0;
    for (size_t i = 0; i < N; i++)
        total += texts[i].n = 2 + rng_below(&rng, 20 + 70 * (size_t)seed);
    OWNED(packing) *packing = packing_new(texts, N, 2);
    bool seen[N] = {0};
    for (size_t batch = 0; batch < packing->n_batches; batch++) {
        size_t tokens = 0;
        for (size_t i = packing->starts[batch]; i < packing->starts[batch + 1]; i++) {
            seen[packing->order[i]] = true;
            tokens += texts[packing->order[i]].n;
        }
        ck_assert(tokens > 0 && tokens <= packing->capacity);
        computed += (tokens + TILE_ROWS - 1) / TILE_ROWS * TILE_ROWS;
    }
    ck_assert_uint_eq(packing->starts[packing->n_batches], N);
    ck_assert(!memchr(seen, false, N));
    ck_assert_double_lt((double)computed / (double)total, 1.02);
}
