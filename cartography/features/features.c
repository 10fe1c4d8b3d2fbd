#include "cartography/features/features.h"

#include "cartography/features/row_builder.h"
#include "cartography/features/terms.h"
#include "cartography/text/fold.h"

#include <math.h>

/* The reader has checked the syntax. Indices past the last column wrap around. */
static rows_t *parse_pairs(const strings_t *texts)
{
    rows_t *rows = rows_new(0, SPARSE_COLUMNS);
    OWNED(row_builder) *builder = row_builder_new();
    for (size_t i = 0; i < texts->n; i++) {
        row_builder_start(builder, strings_length(texts, i));
        for (char *at = (char *)strings_get(texts, i);;) {
            uint64_t index = g_ascii_strtoull(at, &at, 10);
            if (*at != ':')
                break;
            float value = (float)g_ascii_strtod(at + 1, &at);
            row_builder_add(builder, index % SPARSE_COLUMNS, isfinite(value) ? value : 0);
        }
        rows_add(rows, row_builder_row(builder));
    }
    return rows;
}

features_t *features_new(const strings_t *texts, sparse_kind_t sparse)
{
    features_t *self = g_new0(features_t, 1);
    self->n = texts->n;
    self->fingerprints = g_new(uint64_t, texts->n);
    for (size_t i = 0; i < texts->n; i++)
        self->fingerprints[i] = text_fingerprint(strings_get(texts, i), strings_length(texts, i));
    if (sparse == SPARSE_NGRAMS)
        self->terms = terms_extract(texts);
    else if (sparse == SPARSE_PAIRS)
        self->pairs = parse_pairs(texts);
    return self;
}

void features_destroy(features_t **self_p)
{
    features_t *self = *self_p;
    if (!self)
        return;
    g_free(self->fingerprints);
    terms_destroy(&self->terms);
    rows_destroy(&self->pairs);
    vectors_destroy(&self->vectors);
    g_clear_pointer(self_p, g_free);
}

size_t features_size(const features_t *self)
{
    size_t size = self->n * sizeof *self->fingerprints;
    if (self->terms)
        size += terms_size(self->terms);
    if (self->pairs)
        size += self->pairs->entry_capacity * (sizeof(uint32_t) + sizeof(float)) +
                self->pairs->row_capacity * sizeof(size_t);
    if (self->vectors)
        size += self->n * (self->vectors->dim * sizeof(int16_t) + sizeof(float));
    return size;
}

void features_count(const features_t *self, doc_counts_t *counts)
{
    counts->texts += self->n;
    if (self->terms)
        terms_count(self->terms, counts);
}

bool features_cover(const features_t *self, const space_t *space)
{
    const vectors_t *vectors = self->vectors;
    return (space->sparse != SPARSE_NGRAMS || self->terms) &&
           (space->sparse != SPARSE_PAIRS || self->pairs) &&
           (!space->dense_dim ||
            (vectors && vectors->dim == space->dense_dim && vectors->n == self->n));
}

void features_prepare(features_t *self, const space_t *space)
{
    g_assert(features_cover(self, space));
    if (space->sparse != SPARSE_NGRAMS || self->prepared_for == space->id)
        return;
    terms_prepare(self->terms, space->idf);
    self->prepared_for = space->id;
}

bool features_blank(const features_t *self, const space_t *space, size_t i)
{
    if (space->dense_dim && self->vectors->scales[i] != 0)
        return false;
    if (space->sparse == SPARSE_PAIRS)
        return rows_get(self->pairs, i).n_entries == 0;
    /* Every word has grams and punctuation has none, so a shared full stop does not count. */
    return space->sparse == SPARSE_NONE || self->terms->scales[i].grams == 0;
}

static row_t expand_terms(const terms_t *terms, const uint8_t *idf, size_t i, row_builder_t *row)
{
    const float *tf = terms_sublinear();
    segment_t words = segments_get(&terms->words, i), pairs = segments_get(&terms->pairs, i);
    row_scale_t scale = terms->scales[i];
    size_t most = (size_t)(pairs.end - pairs.first);
    for (const uint32_t *word = words.first; word < words.end; word++) {
        segment_t grams = segments_get(&terms->grams, *word & ENTRY_ROW);
        most += 1 + (size_t)(grams.end - grams.first);
    }
    row_builder_start(row, most);
    for (const uint32_t *word = words.first; word < words.end; word++) {
        uint32_t column = terms->word_columns[*word & ENTRY_ROW];
        float count = tf[*word >> ENTRY_BITS];
        row_builder_add(row, column, count * (float)idf[column] * scale.words);
        segment_t grams = segments_get(&terms->grams, *word & ENTRY_ROW);
        for (const uint32_t *gram = grams.first; gram < grams.end; gram++) {
            column = *gram & ENTRY_ROW;
            row_builder_add(row, column, count * (float)idf[column] * scale.grams);
        }
    }
    for (const uint32_t *pair = pairs.first; pair < pairs.end; pair++) {
        uint32_t column = *pair & ENTRY_ROW;
        row_builder_add(row, column, tf[*pair >> ENTRY_BITS] * (float)idf[column] * scale.words);
    }
    return row_builder_row(row);
}

void features_expand(const features_t *self, const space_t *space, const uint32_t *which, size_t n,
                     rows_t *out)
{
    g_assert(space->sparse != SPARSE_NGRAMS || self->prepared_for == space->id);
    OWNED(row_builder) *builder = row_builder_new();
    g_autofree float *dense = g_new(float, space->dense_dim);
    for (size_t k = 0; k < n; k++) {
        size_t i = which ? which[k] : k;
        row_t row = {0};
        if (space->sparse == SPARSE_NGRAMS)
            row = expand_terms(self->terms, space->idf, i, builder);
        else if (space->sparse == SPARSE_PAIRS)
            row = rows_get(self->pairs, i);
        if (space->dense_dim)
            vectors_get(self->vectors, i, dense);
        row.dense = dense;
        rows_add(out, row);
    }
}

rows_t *space_rows(const space_t *space)
{
    return rows_new(space->dense_dim, space_sparse_dim(space));
}

void features_pack(const features_t *self, GByteArray *out)
{
    pack_u32(out, FEATURES_VERSION);
    pack_u32(out, self->terms ? SPARSE_NGRAMS : self->pairs ? SPARSE_PAIRS : SPARSE_NONE);
    pack_u32(out, (uint32_t)self->n);
    pack_array(out, self->fingerprints, self->n, sizeof *self->fingerprints);
    if (self->terms)
        terms_pack(self->terms, out);
    else if (self->pairs)
        rows_pack(self->pairs, out);
}

features_t *features_unpack(unpack_t *in)
{
    OWNED(features) *self = g_new0(features_t, 1);
    unpack_require(in, unpack_u32(in) == FEATURES_VERSION);
    uint32_t sparse = unpack_u32(in);
    self->n = unpack_u32(in);
    self->fingerprints = unpack_array(in, self->n, sizeof *self->fingerprints);
    if (sparse == SPARSE_NGRAMS) {
        self->terms = terms_unpack(in, self->n);
    } else if (sparse == SPARSE_PAIRS) {
        const rows_t *pairs = self->pairs = rows_unpack(in);
        unpack_require(in, pairs && pairs->n == self->n && pairs->dense_dim == 0 &&
                               pairs->sparse_dim == SPARSE_COLUMNS);
    }
    return in->failed ? NULL : g_steal_pointer(&self);
}
