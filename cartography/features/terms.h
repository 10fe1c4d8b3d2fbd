/* The raw term counts of a shard. Private to cartography.
 *
 * A row lists its words and its pairs of neighbouring words. Character 4-grams hang off the
 * shard's vocabulary instead of off each row, so a scan adds them up once for each distinct word
 * and a row costs about 40 entries rather than 150. */
#pragma once

#include "cartography/base/strings.h"
#include "cartography/features/space.h"
#include "cartography/kernels/kernels.h"

/* n lists of entries (see kernels.h), each in order of first occurrence. They are stored by length,
 * so that a loop over them knows where each ends: mispredicting that costs as much as the sums. */
typedef struct {
    size_t n;
    uint32_t *places;  /* n: where in that order each row's or word's list is */
    uint32_t *starts;  /* n + 1, by place */
    uint32_t *entries; /* followed by ENTRY_LOOKAHEAD zeros */
} segments_t;

/* What makes a row's two blocks, and then the row, unit length. */
typedef struct {
    float words, grams;
} row_scale_t;

typedef struct terms {
    segments_t words;       /* of each row: indices into the vocabulary */
    segments_t pairs;       /* of each row: columns */
    segments_t grams;       /* of each word of the vocabulary: columns */
    uint32_t *word_columns; /* of each word of the vocabulary */
    row_scale_t *scales;    /* of each row, in the space last prepared for */
} terms_t;

static inline size_t segments_total(const segments_t *self)
{
    return self->starts[self->n];
}

typedef struct {
    const uint32_t *first, *end;
} segment_t;

static inline segment_t segments_get(const segments_t *self, size_t i)
{
    const uint32_t *start = self->starts + self->places[i];
    return (segment_t){self->entries + start[0], self->entries + start[1]};
}

/* 1 + ln(count), for counts up to ENTRY_MAX_COUNT. */
const float *terms_sublinear(void);

/* The texts hold less than 64 MB, so that the vocabulary fits an entry. */
terms_t *terms_extract(const strings_t *texts);
void terms_destroy(terms_t **self_p);
size_t terms_size(const terms_t *self);
void terms_count(const terms_t *self, doc_counts_t *counts);
void terms_prepare(terms_t *self, const uint8_t *idf);

void terms_pack(const terms_t *self, GByteArray *out);
terms_t *terms_unpack(unpack_t *in, size_t n_rows);
