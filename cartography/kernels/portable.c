#include "cartography/kernels/kernels.h"

static bool classify_ascii(char *text, size_t n_blocks, ascii_block_t *blocks)
{
    for (size_t b = 0; b < n_blocks; b++) {
        blocks[b] = (ascii_block_t){0};
        for (size_t i = 0; i < ASCII_BLOCK; i++, text++) {
            if ((unsigned char)*text >= 0x80)
                return false;
            *text = g_ascii_tolower(*text);
            blocks[b].word |= (uint64_t)(g_ascii_isalnum(*text) != 0) << i;
            blocks[b].symbol |= (uint64_t)(g_ascii_ispunct(*text) != 0) << i;
            blocks[b].space |= (uint64_t)(*text == ' ') << i;
        }
    }
    return true;
}

/* In fours, which compilers turn into whatever vectors the target has. */
static inline void add_scaled(float *restrict to, const float *restrict from, float scale, size_t n)
{
    for (size_t first = 0; first < n; first += 4)
        for (size_t i = 0; i < 4; i++)
            to[first + i] += scale * from[first + i];
}

static void sum_segments(float *out, matrix_t table, const lists_t *lists)
{
    for (size_t i = 0; i < lists->n; i++, out += table.stride) {
        memset(out, 0, table.stride * sizeof *out);
        for (size_t e = lists->starts[i]; e < lists->starts[i + 1]; e++)
            add_scaled(out, table.rows + entry_slot(lists->slots, lists->entries[e]) * table.stride,
                       lists->weights[lists->entries[e] >> ENTRY_BITS], table.stride);
    }
}

static void gather(float *out, matrix_t table, const uint32_t *rows, const float *values, size_t n)
{
    for (size_t i = 0; i < n; i++)
        add_scaled(out, table.rows + rows[i] * table.stride, values[i], table.stride);
}

static void scatter(matrix_t table, const float *step, const uint32_t *rows, const float *values,
                    size_t n)
{
    for (size_t i = 0; i < n; i++)
        add_scaled(table.rows + rows[i] * table.stride, step, values[i], table.stride);
}

static float dot(const float *a, const float *b, size_t n)
{
    float lanes[DOT_LANES] = {0};
    for (; n >= DOT_LANES; n -= DOT_LANES, a += DOT_LANES, b += DOT_LANES)
        for (size_t i = 0; i < DOT_LANES; i++)
            lanes[i] += a[i] * b[i];
    for (size_t half = DOT_LANES / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            lanes[i] += lanes[i + half];
    for (size_t i = 0; i < n; i++)
        lanes[0] += a[i] * b[i];
    return lanes[0];
}

const kernels_t portable_kernels = {"portable", classify_ascii, sum_segments, gather, scatter, dot};
