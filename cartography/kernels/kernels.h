/* The inner loops. Every set adds in the same order and fuses nothing, so all give the same bits.
 */
#pragma once

#include "cartography/base/base.h"

enum {
    ASCII_BLOCK = 64,
    /* An entry packs a table row and how often it counts: row | count << ENTRY_BITS. */
    ENTRY_BITS = 24,
    ENTRY_ROW = (1 << ENTRY_BITS) - 1,
    ENTRY_ONCE = 1 << ENTRY_BITS,
    ENTRY_MAX_COUNT = 255,
    /* sum_segments reads this many entries past the last, to prefetch their rows. */
    ENTRY_LOOKAHEAD = 16,
    DOT_LANES = 32, /* partial sums of a dot product */
};

/* One bit for each byte of a block. */
typedef struct {
    uint64_t word;   /* letters and digits */
    uint64_t symbol; /* the other visible characters */
    uint64_t space;  /* U+0020 alone */
} ascii_block_t;

/* Rows of `stride` floats, where stride is 4 or a multiple of 8. */
typedef struct {
    float *rows;
    size_t stride;
} matrix_t;

/* n lists of entries. Each entry stands for weights[count] * table[slots[row]]. */
typedef struct {
    size_t n;
    const uint32_t *starts; /* n + 1 */
    const uint32_t *entries;
    const uint32_t *slots; /* NULL where entries name the table's rows themselves */
    const float *weights;
} lists_t;

static inline size_t entry_slot(const uint32_t *slots, uint32_t entry)
{
    return slots ? slots[entry & ENTRY_ROW] : entry & ENTRY_ROW;
}

typedef struct {
    const char *name;
    /* Lower-cases whole blocks in place and classifies their bytes. False if one is not ASCII. */
    bool (*classify_ascii)(char *text, size_t n_blocks, ascii_block_t *blocks);
    /* Row i of `out`, which is as wide as the table, becomes list i's sum. */
    void (*sum_segments)(float *out, matrix_t table, const lists_t *lists);
    /* out += values[i] * table[rows[i]] for each i below n. */
    void (*gather)(float *out, matrix_t table, const uint32_t *rows, const float *values, size_t n);
    /* table[rows[i]] += values[i] * step for each i below n. */
    void (*scatter)(matrix_t table, const float *step, const uint32_t *rows, const float *values,
                    size_t n);
    float (*dot)(const float *a, const float *b, size_t n);
} kernels_t;

extern const kernels_t portable_kernels;
/* NULL where the CPU lacks AVX2. */
const kernels_t *avx2_kernels(void);

/* The fastest set that this CPU runs. */
static inline const kernels_t *kernels(void)
{
    const kernels_t *avx2 = avx2_kernels();
    return avx2 ? avx2 : &portable_kernels;
}

static inline uint32_t kernel_stride(uint32_t width)
{
    return width <= 4 ? 4 : (width + 7) / 8 * 8;
}
