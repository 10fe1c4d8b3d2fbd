#include "cartography/features/terms.h"

#include <math.h>

const float *terms_sublinear(void)
{
    static float table[ENTRY_MAX_COUNT + 1];
    static gsize filled;
    if (g_once_init_enter(&filled)) {
        for (int count = 1; count <= ENTRY_MAX_COUNT; count++)
            table[count] = (float)(1 + log(count));
        g_once_init_leave(&filled, 1);
    }
    return table;
}

static void segments_clear(segments_t *self)
{
    g_free(self->places);
    g_free(self->starts);
    g_free(self->entries);
}

void terms_destroy(terms_t **self_p)
{
    terms_t *self = *self_p;
    if (!self)
        return;
    segments_clear(&self->words);
    segments_clear(&self->pairs);
    segments_clear(&self->grams);
    g_free(self->word_columns);
    g_free(self->scales);
    g_clear_pointer(self_p, g_free);
}

size_t terms_size(const terms_t *self)
{
    size_t entries =
        segments_total(&self->words) + segments_total(&self->pairs) + segments_total(&self->grams);
    return (entries + 4 * self->words.n + 3 * self->grams.n) * sizeof(uint32_t) +
           self->words.n * sizeof(row_scale_t);
}

/* A gram is counted once for each distinct word that has it, so two words of one text that share
 * a gram count twice. That keeps the work per word rather than per row. */
void terms_count(const terms_t *self, doc_counts_t *counts)
{
    const segments_t *grams = &self->grams;
    g_autofree uint32_t *texts_with = g_new0(uint32_t, grams->n + 1);
    for (size_t e = 0, n = segments_total(&self->words); e < n; e++)
        texts_with[self->words.entries[e] & ENTRY_ROW]++;
    for (size_t e = 0, n = segments_total(&self->pairs); e < n; e++)
        counts->counts[self->pairs.entries[e] & ENTRY_ROW]++;
    for (size_t word = 0; word < grams->n; word++) {
        counts->counts[self->word_columns[word]] += texts_with[word];
        segment_t own = segments_get(grams, word);
        for (const uint32_t *gram = own.first; gram < own.end; gram++)
            counts->counts[*gram & ENTRY_ROW] += texts_with[word];
    }
}

static float square(float x)
{
    return x * x;
}

/* The squared length of each list of columns, by place. Caller frees. */
static float *squared_lengths(const segments_t *lists, const uint8_t *idf)
{
    const float *tf = terms_sublinear();
    float *sums = g_new(float, lists->n);
    for (size_t place = 0; place < lists->n; place++) {
        float sum = 0;
        for (size_t e = lists->starts[place]; e < lists->starts[place + 1]; e++)
            sum += square(tf[lists->entries[e] >> ENTRY_BITS] *
                          (float)idf[lists->entries[e] & ENTRY_ROW]);
        sums[place] = sum;
    }
    return sums;
}

/* What its words add to the squared length of each row's two blocks, by place. For the same reason
 * as above, the gram block treats a row's words as orthogonal. Caller frees. */
static row_scale_t *squares_of_words(const terms_t *self, const uint8_t *idf)
{
    const float *tf = terms_sublinear();
    const segments_t *words = &self->words, *grams = &self->grams;
    g_autofree float *of_grams = squared_lengths(grams, idf);
    g_autofree row_scale_t *squares = g_new(row_scale_t, grams->n + 1);
    for (size_t word = 0; word < grams->n; word++)
        squares[word] =
            (row_scale_t){square(idf[self->word_columns[word]]), of_grams[grams->places[word]]};
    row_scale_t *sums = g_new0(row_scale_t, words->n);
    for (size_t place = 0; place < words->n; place++) {
        row_scale_t sum = {0, 0};
        for (size_t e = words->starts[place]; e < words->starts[place + 1]; e++) {
            float count = square(tf[words->entries[e] >> ENTRY_BITS]);
            sum.words += count * squares[words->entries[e] & ENTRY_ROW].words;
            sum.grams += count * squares[words->entries[e] & ENTRY_ROW].grams;
        }
        sums[place] = sum;
    }
    return sums;
}

void terms_prepare(terms_t *self, const uint8_t *idf)
{
    g_autofree row_scale_t *of_words = squares_of_words(self, idf);
    g_autofree float *of_pairs = squared_lengths(&self->pairs, idf);
    self->scales = g_renew(row_scale_t, self->scales, self->words.n);
    for (size_t i = 0; i < self->words.n; i++) {
        row_scale_t sum = of_words[self->words.places[i]];
        sum.words += of_pairs[self->pairs.places[i]];
        float blocks = (float)((sum.words > 0) + (sum.grams > 0));
        self->scales[i] = (row_scale_t){sum.words > 0 ? 1 / sqrtf(blocks * sum.words) : 0,
                                        sum.grams > 0 ? 1 / sqrtf(blocks * sum.grams) : 0};
    }
}

static void segments_pack(const segments_t *self, GByteArray *out)
{
    pack_array(out, self->places, self->n, sizeof(uint32_t));
    pack_array(out, self->starts, self->n + 1, sizeof(uint32_t));
    pack_array(out, self->entries, segments_total(self) + ENTRY_LOOKAHEAD, sizeof(uint32_t));
}

static segments_t segments_unpack(unpack_t *in, size_t n, size_t n_targets)
{
    segments_t self = {n, unpack_array(in, n, sizeof(uint32_t))};
    self.starts = unpack_array(in, n + 1, sizeof(uint32_t));
    if (in->failed)
        return self;
    bool valid = self.starts[0] == 0;
    for (size_t i = 0; i < n; i++)
        valid &= self.places[i] < n && self.starts[i] <= self.starts[i + 1];
    size_t total = segments_total(&self);
    self.entries = unpack_array(in, total + ENTRY_LOOKAHEAD, sizeof(uint32_t));
    for (size_t e = 0; self.entries && e < total; e++)
        valid &= (self.entries[e] & ENTRY_ROW) < n_targets;
    unpack_require(in, valid);
    return self;
}

void terms_pack(const terms_t *self, GByteArray *out)
{
    pack_u32(out, (uint32_t)self->grams.n);
    pack_array(out, self->word_columns, self->grams.n, sizeof(uint32_t));
    segments_pack(&self->words, out);
    segments_pack(&self->pairs, out);
    segments_pack(&self->grams, out);
}

terms_t *terms_unpack(unpack_t *in, size_t n_rows)
{
    OWNED(terms) *self = g_new0(terms_t, 1);
    size_t n_words = unpack_u32(in);
    self->word_columns = unpack_array(in, n_words, sizeof(uint32_t));
    for (size_t word = 0; self->word_columns && word < n_words; word++)
        unpack_require(in, self->word_columns[word] < BLOCK_COLUMNS);
    self->words = segments_unpack(in, n_rows, n_words);
    self->pairs = segments_unpack(in, n_rows, BLOCK_COLUMNS);
    self->grams = segments_unpack(in, n_words, SPARSE_COLUMNS);
    return in->failed ? NULL : g_steal_pointer(&self);
}
