/* The arithmetic of a transformer around its large matrix products. Each function works on one
 * row or one text, so its result cannot depend on the others. */
#pragma once

#include "cartography/base/base.h"

/* x += addend */
void kernel_add(float *x, const float *addend, size_t n);
/* x = (x - mean) / sqrt(variance + epsilon) * gain + bias */
void kernel_layer_norm(float *x, const float *gain, const float *bias, float epsilon, size_t n);
/* The exact GELU, with erf good to 2e-7. */
void kernel_gelu(float *x, size_t n);

/* A row as bytes: value = step * (byte - zero). */
typedef struct {
    float step, zero;
} quantized_t;

quantized_t kernel_quantize(uint8_t *out, const float *x, size_t n);
/* Turns the products of a quantized row with n quantized rows of weights into real ones:
 * x = row.step * (x - row.zero * weight_sums) * weight_steps + bias */
void kernel_dequantize(float *x, quantized_t row, const float *weight_sums,
                       const float *weight_steps, const float *bias, size_t n);
/* Rounds to whole steps from -limit to limit. Returns the step, and stores the bytes' sum. */
float kernel_quantize_weights(int8_t *out, float *sum, const float *weights, float limit, size_t n);

enum {
    ATTENTION_ROWS = 4 /* queries taken at once */
};

/* One head of attention over one text. */
typedef struct {
    const float *queries, *keys, *values; /* length x size each, rows `stride` apart */
    size_t length, size, stride;
    const float *distance_bias; /* indexed by key - query, which may be negative; or NULL */
    float *out;                 /* length x size, rows `out_stride` apart */
    size_t out_stride;
} attention_t;

/* In floats. */
size_t kernel_attention_scratch(size_t length, size_t size);
/* Reads, and ignores, up to ATTENTION_ROWS - 1 rows past the last query. */
void kernel_attention(const attention_t *head, float *scratch);

/* A Hadamard transform, which spreads a few huge values over many columns so that rounding to bytes
 * loses less. It multiplies the dot product of any two rows by the number that it returns. */
float kernel_spread(float *out, const float *x, size_t n);
