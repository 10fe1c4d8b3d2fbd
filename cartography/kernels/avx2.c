#include "cartography/kernels/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define AVX2_INLINE __attribute__((target("avx2"), always_inline)) inline

enum {
    /* Vectors of eight sums that stay in registers at once. */
    MAX_VECTORS = 10
};

/* Calls `band` for the most of `left` vectors that one call takes, and gives that number. It is a
 * constant at each call, so the band's vectors stay in registers. */
#define RUN_WIDEST_BAND(band, left, ...)                                             \
    ((left) >= MAX_VECTORS ? (band(MAX_VECTORS, __VA_ARGS__), (unsigned)MAX_VECTORS) \
     : (left) >= 4         ? (band(4, __VA_ARGS__), 4U)                              \
     : (left) >= 2         ? (band(2, __VA_ARGS__), 2U)                              \
                           : (band(1, __VA_ARGS__), 1U))

AVX2_INLINE static __m256i between(__m256i bytes, char low, char high)
{
    return _mm256_and_si256(_mm256_cmpgt_epi8(bytes, _mm256_set1_epi8((char)(low - 1))),
                            _mm256_cmpgt_epi8(_mm256_set1_epi8((char)(high + 1)), bytes));
}

AVX2_INLINE static uint64_t bits(__m256i mask, size_t shift)
{
    return (uint64_t)(uint32_t)_mm256_movemask_epi8(mask) << shift;
}

AVX2 static bool classify_ascii(char *text, size_t n_blocks, ascii_block_t *blocks)
{
    const __m256i space = _mm256_set1_epi8(' ');
    for (size_t b = 0; b < n_blocks; b++) {
        ascii_block_t block = {0};
        for (size_t shift = 0; shift < ASCII_BLOCK; shift += 32, text += 32) {
            __m256i bytes = _mm256_loadu_si256((const __m256i *)text);
            if (_mm256_movemask_epi8(bytes))
                return false;
            /* A capital and its small letter differ by the space's one bit. */
            bytes = _mm256_or_si256(bytes, _mm256_and_si256(between(bytes, 'A', 'Z'), space));
            _mm256_storeu_si256((__m256i *)text, bytes);
            __m256i word = _mm256_or_si256(between(bytes, 'a', 'z'), between(bytes, '0', '9'));
            block.word |= bits(word, shift);
            block.symbol |= bits(_mm256_andnot_si256(word, between(bytes, '!', '~')), shift);
            block.space |= bits(_mm256_cmpeq_epi8(bytes, space), shift);
        }
        blocks[b] = block;
    }
    return true;
}

AVX2_INLINE static __m128 add_scaled4(__m128 sum, const float *from, float scale)
{
    return _mm_add_ps(sum, _mm_mul_ps(_mm_set1_ps(scale), _mm_loadu_ps(from)));
}

AVX2_INLINE static __m256 add_scaled8(__m256 sum, const float *from, float scale)
{
    return _mm256_add_ps(sum, _mm256_mul_ps(_mm256_set1_ps(scale), _mm256_loadu_ps(from)));
}

AVX2_INLINE static void sum_narrow(float *out, const float *table, lists_t lists)
{
    for (size_t i = 0; i < lists.n; i++) {
        __m128 sum = _mm_setzero_ps();
        for (size_t e = lists.starts[i], end = lists.starts[i + 1]; e < end; e++)
            sum = add_scaled4(sum, table + entry_slot(lists.slots, lists.entries[e]) * 4,
                              lists.weights[lists.entries[e] >> ENTRY_BITS]);
        _mm_storeu_ps(out + i * 4, sum);
    }
}

/* One band of columns. Prefetching pays only for tables too wide to stay in the cache. */
AVX2_INLINE static void sum_band(size_t vectors, float *out, matrix_t table, lists_t lists)
{
    for (size_t i = 0; i < lists.n; i++) {
        __m256 sums[MAX_VECTORS];
#pragma GCC unroll 10
        for (size_t v = 0; v < vectors; v++)
            sums[v] = _mm256_setzero_ps();
        for (size_t e = lists.starts[i], end = lists.starts[i + 1]; e < end; e++) {
            const uint32_t *entry = lists.entries + e;
            const float *row = table.rows + entry_slot(lists.slots, *entry) * table.stride;
            const float *later =
                table.rows + entry_slot(lists.slots, entry[ENTRY_LOOKAHEAD]) * table.stride;
            float weight = lists.weights[*entry >> ENTRY_BITS];
#pragma GCC unroll 10
            for (size_t v = 0; v < vectors; v++) {
                if (vectors > 1 && v % 2 == 0)
                    __builtin_prefetch(later + v * 8);
                sums[v] = add_scaled8(sums[v], row + v * 8, weight);
            }
        }
#pragma GCC unroll 10
        for (size_t v = 0; v < vectors; v++)
            _mm256_storeu_ps(out + i * table.stride + v * 8, sums[v]);
    }
}

AVX2_INLINE static void sum_bands(float *out, matrix_t table, lists_t lists)
{
    if (table.stride == 4) {
        sum_narrow(out, table.rows, lists);
        return;
    }
    if (table.stride == 8) {
        sum_band(1, out, (matrix_t){table.rows, 8}, lists);
        return;
    }
    for (size_t left = table.stride / 8, vectors; left > 0; left -= vectors) {
        vectors = RUN_WIDEST_BAND(sum_band, left, out, table, lists);
        out += vectors * 8;
        table.rows += vectors * 8;
    }
}

/* Compiled twice, so that no inner loop asks whether there are slots. */
AVX2 static void sum_segments(float *out, matrix_t table, const lists_t *lists)
{
    if (lists->slots)
        sum_bands(out, table, *lists);
    else
        sum_bands(out, table,
                  (lists_t){lists->n, lists->starts, lists->entries, NULL, lists->weights});
}

/* The rows of one call of gather or scatter. */
typedef struct {
    const uint32_t *rows;
    const float *values;
    size_t n;
} scaled_rows_t;

AVX2_INLINE static void gather_band(size_t vectors, float *out, matrix_t table, scaled_rows_t list)
{
    __m256 sums[MAX_VECTORS];
#pragma GCC unroll 10
    for (size_t v = 0; v < vectors; v++)
        sums[v] = _mm256_loadu_ps(out + v * 8);
    for (size_t i = 0; i < list.n; i++) {
        const float *row = table.rows + list.rows[i] * table.stride;
#pragma GCC unroll 10
        for (size_t v = 0; v < vectors; v++)
            sums[v] = add_scaled8(sums[v], row + v * 8, list.values[i]);
    }
#pragma GCC unroll 10
    for (size_t v = 0; v < vectors; v++)
        _mm256_storeu_ps(out + v * 8, sums[v]);
}

AVX2 static void gather(float *out, matrix_t table, const uint32_t *rows, const float *values,
                        size_t n)
{
    if (table.stride == 4) {
        __m128 sum = _mm_loadu_ps(out);
        for (size_t i = 0; i < n; i++)
            sum = add_scaled4(sum, table.rows + (size_t)rows[i] * 4, values[i]);
        _mm_storeu_ps(out, sum);
        return;
    }
    scaled_rows_t list = {rows, values, n};
    for (size_t left = table.stride / 8, vectors; left > 0; left -= vectors) {
        vectors = RUN_WIDEST_BAND(gather_band, left, out, table, list);
        out += vectors * 8;
        table.rows += vectors * 8;
    }
}

/* Not by add_scaled8, which would load the step again after each store. */
AVX2_INLINE static void scatter_band(size_t vectors, matrix_t table, const float *step,
                                     scaled_rows_t list)
{
    __m256 steps[MAX_VECTORS];
#pragma GCC unroll 10
    for (size_t v = 0; v < vectors; v++)
        steps[v] = _mm256_loadu_ps(step + v * 8);
    for (size_t i = 0; i < list.n; i++) {
        float *row = table.rows + list.rows[i] * table.stride;
        __m256 value = _mm256_set1_ps(list.values[i]);
#pragma GCC unroll 10
        for (size_t v = 0; v < vectors; v++)
            _mm256_storeu_ps(row + v * 8, _mm256_add_ps(_mm256_loadu_ps(row + v * 8),
                                                        _mm256_mul_ps(value, steps[v])));
    }
}

AVX2 static void scatter(matrix_t table, const float *step, const uint32_t *rows,
                         const float *values, size_t n)
{
    if (table.stride == 4) {
        __m128 four = _mm_loadu_ps(step);
        for (size_t i = 0; i < n; i++) {
            float *row = table.rows + (size_t)rows[i] * 4;
            _mm_storeu_ps(row,
                          _mm_add_ps(_mm_loadu_ps(row), _mm_mul_ps(_mm_set1_ps(values[i]), four)));
        }
        return;
    }
    scaled_rows_t list = {rows, values, n};
    for (size_t left = table.stride / 8, vectors; left > 0; left -= vectors) {
        vectors = RUN_WIDEST_BAND(scatter_band, left, table, step, list);
        step += vectors * 8;
        table.rows += vectors * 8;
    }
}

AVX2 static float dot(const float *a, const float *b, size_t n)
{
    __m256 sums[DOT_LANES / 8] = {0};
    for (; n >= DOT_LANES; n -= DOT_LANES, a += DOT_LANES, b += DOT_LANES)
#pragma GCC unroll 4
        for (size_t v = 0; v < DOT_LANES / 8; v++)
            sums[v] = _mm256_add_ps(
                sums[v], _mm256_mul_ps(_mm256_loadu_ps(a + v * 8), _mm256_loadu_ps(b + v * 8)));
    __m256 eight = _mm256_add_ps(_mm256_add_ps(sums[0], sums[2]), _mm256_add_ps(sums[1], sums[3]));
    __m128 four = _mm_add_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps(eight, 1));
    __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    float sum = _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
    for (size_t i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

const kernels_t *avx2_kernels(void)
{
    static const kernels_t avx2 = {"avx2", classify_ascii, sum_segments, gather, scatter, dot};
    return __builtin_cpu_supports("avx2") ? &avx2 : NULL;
}

#else

const kernels_t *avx2_kernels(void)
{
    return NULL;
}

#endif
