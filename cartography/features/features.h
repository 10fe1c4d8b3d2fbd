/* The features of one shard of texts, in the compact form that workers cache and scans read. */
#pragma once

#include "cartography/base/strings.h"
#include "cartography/features/rows.h"
#include "cartography/features/space.h"
#include "cartography/features/vectors.h"

enum {
    SHARD_ROWS = 4096 /* the size that this form is tuned for; others work too */
};

typedef struct terms terms_t;

typedef struct {
    size_t n;
    uint64_t *fingerprints; /* text_fingerprint of each row */
    terms_t *terms;         /* raw counts, for SPARSE_NGRAMS */
    rows_t *pairs;          /* for SPARSE_PAIRS */
    vectors_t *vectors;     /* n rows or NULL. Owned; the caller may set it at any time. */
    uint64_t prepared_for;  /* a space's id */
} features_t;

/* Runs on one thread. `texts` are UTF-8. */
features_t *features_new(const strings_t *texts, sparse_kind_t sparse);
void features_destroy(features_t **self_p);
/* Bytes of memory held. */
size_t features_size(const features_t *self);
/* Adds the shard's texts to `counts`. */
void features_count(const features_t *self, doc_counts_t *counts);

/* Whether the shard has everything that the space asks for. It may have more. */
bool features_cover(const features_t *self, const space_t *space);
/* Computes the rows' lengths in a space that the shard covers, unless it has done so already.
 * What follows needs this, and may then run on several threads. */
void features_prepare(features_t *self, const space_t *space);
/* Whether row i has nothing to learn from, such as a text of words that occur nowhere else. */
bool features_blank(const features_t *self, const space_t *space, size_t i);
/* Appends n rows to `out`, which came from space_rows: those at `which`, or the first n where
 * that is NULL. */
void features_expand(const features_t *self, const space_t *space, const uint32_t *which, size_t n,
                     rows_t *out);

/* No rows yet, with the space's dimensions. */
rows_t *space_rows(const space_t *space);

/* For a cache on disk. Leaves the vectors out. Unpacking fails on another FEATURES_VERSION. */
void features_pack(const features_t *self, GByteArray *out);
features_t *features_unpack(unpack_t *in);
