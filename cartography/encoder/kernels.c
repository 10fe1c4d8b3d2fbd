/* Plain loops for the compiler to vectorize, once for each instruction set. */
#include "cartography/encoder/kernels.h"

#include <math.h>

#if defined(__x86_64__) && !defined(__clang__)
#define KERNEL __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define KERNEL
#endif
/* Must be inlined to get its caller's instruction set. */
#define STEP static inline __attribute__((always_inline))

enum {
    BLOCK = 16, /* columns of a product that stay in registers */
    SPREAD_LANES = 16,
    LINE_FLOATS = 16, /* of the cache */
};

/* Spelled out, because the compiler keeps an array of sums in memory. */
typedef float eight_t
    __attribute__((vector_size(8 * sizeof(float)), aligned(sizeof(float)), may_alias));

/* Adding this to a small float leaves the nearest integer in the low bits. */
static const float ROUNDER = 0x1.8p23f;
/* Its exponential is as good as 0, yet far from the subnormal numbers, which are slow. */
static const float LEAST_EXPONENT = -60;

STEP uint32_t rounded_bits(float x)
{
    float shifted = x + ROUNDER;
    uint32_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    return bits;
}

/* e^x for x <= 0, as 2^k times a Taylor series of the remainder. */
STEP float exp_negative(float x)
{
    x = x < LEAST_EXPONENT ? LEAST_EXPONENT : x;
    float exponent = x * (float)M_LOG2E;
    uint32_t bits = rounded_bits(exponent);
    float shifted, power;
    memcpy(&shifted, &bits, sizeof bits);
    float r = x - (shifted - ROUNDER) * (float)M_LN2;
    bits = (bits + 127) << 23;
    memcpy(&power, &bits, sizeof bits);
    float series = 1.f / 24 + r * (1.f / 120 + r * (1.f / 720));
    return power * (1 + r * (1 + r * (1.f / 2 + r * (1.f / 6 + r * series))));
}

KERNEL void kernel_add(float *x, const float *addend, size_t n)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        x[i] += addend[i];
}

KERNEL void kernel_layer_norm(float *x, const float *gain, const float *bias, float epsilon,
                              size_t n)
{
    float sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < n; i++)
        sum += x[i];
    float mean = sum / (float)n;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < n; i++)
        squares += (x[i] - mean) * (x[i] - mean);
    float scale = 1 / sqrtf(squares / (float)n + epsilon);
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        x[i] = (x[i] - mean) * scale * gain[i] + bias[i];
}

KERNEL void kernel_gelu(float *x, size_t n)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        /* Abramowitz and Stegun, formula 7.1.26. */
        float size = fabsf(x[i]), z = size * (float)M_SQRT1_2;
        float t = 1 / (1 + 0.3275911f * z);
        float series = 1.421413741f + t * (-1.453152027f + t * 1.061405429f);
        series = t * (0.254829592f + t * (-0.284496736f + t * series));
        x[i] = 0.5f * (x[i] + size - size * series * exp_negative(-z * z));
    }
}

KERNEL float kernel_spread(float *out, const float *x, size_t n)
{
    memcpy(out, x, n * sizeof *out);
    float gain = 1;
    for (size_t gap = SPREAD_LANES; n % (2 * gap) == 0; gap *= 2, gain *= 2)
        for (float *block = out; block < out + n; block += 2 * gap)
            for (float *a = block; a < block + gap; a += SPREAD_LANES)
#pragma omp simd
                for (size_t i = 0; i < SPREAD_LANES; i++) {
                    float first = a[i], second = a[gap + i];
                    a[i] = first + second;
                    a[gap + i] = first - second;
                }
    return gain;
}

KERNEL quantized_t kernel_quantize(uint8_t *out, const float *x, size_t n)
{
    float low = 0, high = 0;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < n; i++) {
        low = MIN(low, x[i]);
        high = MAX(high, x[i]);
    }
    float step = high > low ? (high - low) / UINT8_MAX : 1, per_step = 1 / step;
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = (uint8_t)rounded_bits((x[i] - low) * per_step);
    return (quantized_t){.step = step, .zero = -low * per_step};
}

KERNEL void kernel_dequantize(float *x, quantized_t row, const float *weight_sums,
                              const float *weight_steps, const float *bias, size_t n)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        x[i] = row.step * (x[i] - row.zero * weight_sums[i]) * weight_steps[i] + bias[i];
}

KERNEL float kernel_quantize_weights(int8_t *out, float *sum, const float *weights, float limit,
                                     size_t n)
{
    float largest = 0, check = 0;
#pragma omp simd reduction(max : largest) reduction(+ : check)
    for (size_t i = 0; i < n; i++) {
        largest = MAX(largest, fabsf(weights[i]));
        check += weights[i] * 0; /* NaN where a weight is, which rounding would hide */
    }
    float step = largest > 0 ? largest / limit : 1, per_step = 1 / step;
    int total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t i = 0; i < n; i++) {
        out[i] = (int8_t)rounded_bits(weights[i] * per_step);
        total += out[i];
    }
    *sum = (float)total + check;
    return step;
}

STEP size_t whole_blocks(size_t n)
{
    return (n + BLOCK - 1) / BLOCK * BLOCK;
}

/* out (ATTENTION_ROWS x width) = a (ATTENTION_ROWS x depth) b (depth x width) */
STEP void multiply(float *out, const float *a, size_t a_stride, const float *b, size_t depth,
                   size_t width)
{
    for (size_t column = 0; column < width; column += BLOCK) {
        eight_t left[ATTENTION_ROWS] = {0}, right[ATTENTION_ROWS] = {0};
        for (size_t k = 0; k < depth; k++) {
            const eight_t *from = (const eight_t *)(b + k * width + column);
#pragma GCC unroll 4
            for (size_t row = 0; row < ATTENTION_ROWS; row++) {
                left[row] += a[row * a_stride + k] * from[0];
                right[row] += a[row * a_stride + k] * from[1];
            }
        }
#pragma GCC unroll 4
        for (size_t row = 0; row < ATTENTION_ROWS; row++) {
            eight_t *to = (eight_t *)(out + row * width + column);
            to[0] = left[row];
            to[1] = right[row];
        }
    }
}

/* Leaves the softmax's numerators. `n` is whole blocks. */
STEP void exponentiate(float *restrict scores, const float *restrict mask, size_t n)
{
    float lanes[BLOCK];
    for (size_t i = 0; i < BLOCK; i++)
        lanes[i] = -INFINITY;
    for (size_t first = 0; first < n; first += BLOCK)
#pragma omp simd
        for (size_t i = 0; i < BLOCK; i++) {
            float score = scores[first + i] += mask[first + i];
            lanes[i] = MAX(lanes[i], score);
        }
    for (size_t half = BLOCK / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            lanes[i] = MAX(lanes[i], lanes[half + i]);
    float largest = lanes[0];
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        scores[i] = exp_negative(scores[i] - largest);
}

/* In a fixed order, whatever the compiler. */
STEP float sum_blocks(const float *x, size_t n)
{
    eight_t lanes = {0};
    for (size_t i = 0; i < n; i += 8)
        lanes += *(const eight_t *)(x + i);
    float sum = 0;
    for (size_t i = 0; i < 8; i++)
        sum += lanes[i];
    return sum;
}

size_t kernel_attention_scratch(size_t length, size_t size)
{
    length = whole_blocks(length);
    size = whole_blocks(size);
    return 2 * length * size + length + ATTENTION_ROWS * (length + size);
}

KERNEL void kernel_attention(const attention_t *head, float *scratch)
{
    size_t length = head->length, size = head->size, stride = head->stride;
    size_t padded_length = whole_blocks(length), padded_size = whole_blocks(size);
    float *keys = scratch;                                  /* size x padded_length */
    float *values = keys + size * padded_length;            /* length x padded_size */
    float *mask = values + length * padded_size;            /* padded_length */
    float *scores = mask + padded_length;                   /* ATTENTION_ROWS x padded_length */
    float *mixed = scores + ATTENTION_ROWS * padded_length; /* ATTENTION_ROWS x padded_size */

    memset(scratch, 0, (size_t)(scores - scratch) * sizeof *scratch);
    float scale = 1 / sqrtf((float)size);
    for (size_t j = 0; j < length; j++) {
        memcpy(values + j * padded_size, head->values + j * stride, size * sizeof *values);
        /* The next head's, for a token's keys lie too far apart for the CPU to foresee. */
        for (size_t k = 0; k < size; k += LINE_FLOATS) {
            __builtin_prefetch(head->queries + j * stride + k);
            __builtin_prefetch(head->keys + j * stride + size + k);
            __builtin_prefetch(head->values + j * stride + size + k);
        }
        for (size_t k = 0; k < size; k++)
            keys[k * padded_length + j] = head->keys[j * stride + k] * scale;
    }
    for (size_t j = length; j < padded_length; j++)
        mask[j] = -INFINITY;

    for (size_t first = 0; first < length; first += ATTENTION_ROWS) {
        size_t rows = MIN(ATTENTION_ROWS, length - first);
        float sums[ATTENTION_ROWS];
        multiply(scores, head->queries + first * stride, stride, keys, size, padded_length);
        for (size_t row = 0; row < rows; row++) {
            if (head->distance_bias)
                memcpy(mask, head->distance_bias - (first + row), length * sizeof *mask);
            exponentiate(scores + row * padded_length, mask, padded_length);
            sums[row] = sum_blocks(scores + row * padded_length, padded_length);
        }
        multiply(mixed, scores, padded_length, values, length, padded_size);
        for (size_t row = 0; row < rows; row++) {
            float *out = head->out + (first + row) * head->out_stride, share = 1 / sums[row];
#pragma omp simd
            for (size_t k = 0; k < size; k++)
                out[k] = mixed[row * padded_size + k] * share;
        }
    }
}
