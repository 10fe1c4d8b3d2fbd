/* Holds the kernels that this CPU runs against the portable ones, bit for bit. */
#include "cartography/base/rng.h"
#include "cartography/kernels/kernels.h"
#include "tests/support/inputs.h"
#include "tests/support/test.h"

enum {
    ROWS = 50,
    ENTRIES = 200,
    SEGMENTS = 12
};

static const size_t strides[] = {4, 8, 16, 24, 56, 80, 168};

PROPERTY_TEST(segment_sums_match, G_N_ELEMENTS(strides))
{
    rng_t rng = rng_seeded((uint64_t)seed, "segments");
    size_t stride = strides[seed], size = stride * SEGMENTS * sizeof(float);
    matrix_t table = {random_floats(&rng, ROWS * stride), stride};
    const float *weights = random_floats(&rng, ENTRY_MAX_COUNT + 1);
    uint32_t entries[ENTRIES + ENTRY_LOOKAHEAD] = {0}, starts[SEGMENTS + 1] = {0};
    for (size_t e = 0; e < ENTRIES; e++)
        entries[e] = (uint32_t)(rng_below(&rng, ROWS) | rng_below(&rng, 256) << ENTRY_BITS);
    for (size_t i = 0; i < SEGMENTS; i++)
        starts[i + 1] = starts[i] + (uint32_t)rng_below(&rng, ENTRIES / SEGMENTS);
    g_autofree float *fast = g_malloc0(size), *plain = g_malloc0(size);
    uint32_t slots[ROWS];
    for (size_t row = 0; row < ROWS; row++)
        slots[row] = (uint32_t)rng_below(&rng, ROWS);
    for (int slotted = 0; slotted < 2; slotted++) {
        lists_t lists = {SEGMENTS, starts, entries, slotted ? slots : NULL, weights};
        kernels()->sum_segments(fast, table, &lists);
        portable_kernels.sum_segments(plain, table, &lists);
        ck_assert_mem_eq(fast, plain, size);
    }
}

PROPERTY_TEST(gather_and_scatter_match, G_N_ELEMENTS(strides))
{
    rng_t rng = rng_seeded((uint64_t)seed, "gather");
    size_t stride = strides[seed], size = (ROWS + 1) * stride * sizeof(float);
    float *fast = random_floats(&rng, (ROWS + 1) * stride);
    g_autofree float *plain = g_memdup2(fast, size);
    const float *values = random_floats(&rng, ENTRIES);
    uint32_t rows[ENTRIES];
    for (size_t e = 0; e < ENTRIES; e++)
        rows[e] = (uint32_t)rng_below(&rng, ROWS);
    for (int set = 0; set < 2; set++) {
        const kernels_t *kernel = set ? kernels() : &portable_kernels;
        float *sum = set ? fast : plain;
        kernel->gather(sum, (matrix_t){sum + stride, stride}, rows, values, ENTRIES);
        kernel->scatter((matrix_t){sum + stride, stride}, sum, rows, values, ENTRIES);
    }
    ck_assert_mem_eq(fast, plain, size);
}

TEST(dot_products_match)
{
    rng_t rng = rng_seeded(0, "dot");
    const float *a = random_floats(&rng, 400), *b = random_floats(&rng, 400);
    double exact = 0;
    for (size_t n = 0; n < 400; exact += (double)a[n] * b[n], n++) {
        ck_assert_float_eq(kernels()->dot(a, b, n), portable_kernels.dot(a, b, n));
        ck_assert_double_eq_tol(kernels()->dot(a, b, n), exact, 1e-4);
    }
}

TEST(every_byte_is_classified_alike)
{
    char fast[2 * ASCII_BLOCK], plain[2 * ASCII_BLOCK];
    ascii_block_t fast_blocks[2], plain_blocks[2];
    for (size_t i = 0; i < sizeof fast; i++)
        fast[i] = plain[i] = (char)i;
    ck_assert(kernels()->classify_ascii(fast, 2, fast_blocks));
    ck_assert(portable_kernels.classify_ascii(plain, 2, plain_blocks));
    ck_assert_mem_eq(fast, plain, sizeof fast);
    ck_assert_mem_eq(fast_blocks, plain_blocks, sizeof fast_blocks);
    fast[100] = (char)0x80;
    ck_assert(!kernels()->classify_ascii(fast, 2, fast_blocks));
    ck_assert(!portable_kernels.classify_ascii(fast, 2, plain_blocks));
}
