/* A feature space: which features rows have, and how rare each term is. */
#pragma once

#include "cartography/base/pack.h"

enum {
    /* Covers the tokens, the hashes and the weighting. Stored with anything that rests on them. */
    FEATURES_VERSION = 1,
    BLOCK_COLUMNS = 1 << 18,
    SPARSE_COLUMNS = 2 * BLOCK_COLUMNS, /* words and word pairs, then character 4-grams */
};

/* What a text's sparse features are. */
typedef enum {
    SPARSE_NONE,
    SPARSE_NGRAMS,
    SPARSE_PAIRS, /* the text spells them out, as a LIBSVM line does: "3:0.5 7:1" */
} sparse_kind_t;

/* In how many texts each term occurs. Counts of shards add up, in any order. */
typedef struct {
    uint64_t texts;
    uint32_t counts[SPARSE_COLUMNS];
} doc_counts_t;

doc_counts_t *doc_counts_new(void);
void doc_counts_destroy(doc_counts_t **self_p);
void doc_counts_merge(doc_counts_t *self, const doc_counts_t *other);
void doc_counts_pack(const doc_counts_t *self, GByteArray *out);
doc_counts_t *doc_counts_unpack(unpack_t *in);

/* Immutable. */
typedef struct {
    sparse_kind_t sparse;
    uint32_t dense_dim; /* 0 without vectors */
    uint8_t *idf;       /* SPARSE_COLUMNS steps for n-grams, 0 for a term too rare to use */
    uint64_t id;        /* a hash of the above */
} space_t;

/* `counts` is needed only for SPARSE_NGRAMS. */
space_t *space_new(sparse_kind_t sparse, const doc_counts_t *counts, uint32_t dense_dim);
space_t *space_copy(const space_t *self);
void space_destroy(space_t **self_p);
/* At most 512 KB. Unpacking fails on another FEATURES_VERSION. */
void space_pack(const space_t *self, GByteArray *out);
space_t *space_unpack(unpack_t *in);

/* Roughly the share of the texts that have an n-gram column. */
double space_share(const space_t *self, uint32_t column);

static inline uint32_t space_sparse_dim(const space_t *self)
{
    return self->sparse == SPARSE_NONE ? 0 : SPARSE_COLUMNS;
}
