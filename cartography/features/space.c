#include "cartography/features/space.h"

#include "cartography/features/vectors.h"

#include <math.h>
#include <xxhash.h>

enum {
    MIN_TEXTS = 2,  /* a term of one text alone says nothing about another */
    IDF_STEPS = 12, /* to one nat, so that a byte holds the idf of a billion texts */
    COMMON_COUNTS = 1024,
};

doc_counts_t *doc_counts_new(void)
{
    return g_new0(doc_counts_t, 1);
}

void doc_counts_destroy(doc_counts_t **self_p)
{
    g_clear_pointer(self_p, g_free);
}

void doc_counts_merge(doc_counts_t *restrict self, const doc_counts_t *restrict other)
{
    self->texts += other->texts;
    for (size_t column = 0; column < SPARSE_COLUMNS; column++)
        self->counts[column] += other->counts[column];
}

void doc_counts_pack(const doc_counts_t *self, GByteArray *out)
{
    pack_array(out, self, 1, sizeof *self);
}

doc_counts_t *doc_counts_unpack(unpack_t *in)
{
    return unpack_array(in, 1, sizeof(doc_counts_t));
}

static uint8_t idf_step(uint64_t count, uint64_t texts)
{
    if (count < MIN_TEXTS)
        return 0;
    double idf = 1 + log((double)(1 + texts) / (double)(1 + MIN(count, texts)));
    return (uint8_t)MIN(lrint(idf * IDF_STEPS), UINT8_MAX);
}

static uint8_t *compute_idf(const doc_counts_t *counts)
{
    uint8_t *idf = g_malloc(SPARSE_COLUMNS), common[COMMON_COUNTS];
    for (uint64_t count = 0; count < COMMON_COUNTS; count++)
        common[count] = idf_step(count, counts->texts);
    for (size_t column = 0; column < SPARSE_COLUMNS; column++) {
        uint32_t count = counts->counts[column];
        idf[column] = count < COMMON_COUNTS ? common[count] : idf_step(count, counts->texts);
    }
    return idf;
}

double space_share(const space_t *self, uint32_t column)
{
    return self->idf[column] ? exp(1 - (double)self->idf[column] / IDF_STEPS) : 0;
}

static space_t *assemble(sparse_kind_t sparse, uint32_t dense_dim, uint8_t *idf)
{
    space_t *self = g_new(space_t, 1);
    uint64_t shape = (uint64_t)dense_dim << 8 | sparse;
    /* Never 0, which is what an unprepared shard holds. */
    uint64_t id = XXH3_64bits_withSeed(idf, idf ? SPARSE_COLUMNS : 0, shape) | 1;
    *self = (space_t){sparse, dense_dim, idf, id};
    return self;
}

space_t *space_new(sparse_kind_t sparse, const doc_counts_t *counts, uint32_t dense_dim)
{
    return assemble(sparse, dense_dim, sparse == SPARSE_NGRAMS ? compute_idf(counts) : NULL);
}

space_t *space_copy(const space_t *self)
{
    space_t *copy = g_memdup2(self, sizeof *self);
    copy->idf = g_memdup2(self->idf, SPARSE_COLUMNS);
    return copy;
}

void space_destroy(space_t **self_p)
{
    if (*self_p)
        g_free((*self_p)->idf);
    g_clear_pointer(self_p, g_free);
}

void space_pack(const space_t *self, GByteArray *out)
{
    pack_u32(out, FEATURES_VERSION);
    pack_u32(out, self->sparse);
    pack_u32(out, self->dense_dim);
    if (self->idf)
        pack_array(out, self->idf, SPARSE_COLUMNS, 1);
}

space_t *space_unpack(unpack_t *in)
{
    uint32_t version = unpack_u32(in), sparse = unpack_u32(in), dense_dim = unpack_u32(in);
    unpack_require(in, version == FEATURES_VERSION && sparse <= SPARSE_PAIRS &&
                           dense_dim <= VECTORS_MAX_DIM);
    uint8_t *idf = sparse == SPARSE_NGRAMS ? unpack_array(in, SPARSE_COLUMNS, 1) : NULL;
    return in->failed ? NULL : assemble((sparse_kind_t)sparse, dense_dim, idf);
}
