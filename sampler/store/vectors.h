/* A pool's dense vectors: those imported with it, or those that an encoder has made of it.
 * Everything here blocks, so it is not for the loop's thread. */
#pragma once

#include "cartography/features/vectors.h"
#include "sampler/store/store.h"

#define IMPORTED_VECTORS ":imported"

typedef struct {
    store_t *store;
    const char *project, *uid;
    const char *name; /* an encoder, or IMPORTED_VECTORS */
} vector_source_t;

/* As vectors_pack writes them. Fails where one of the shard's rows has none. */
GBytes *store_read_shard_vectors(const vector_source_t *source, size_t shard, err_t *err);
vectors_t *store_read_imported_vectors(const vector_source_t *source, const uint32_t *rows,
                                       size_t n, uint32_t dimension, err_t *err);

/* The rest is for an encoder. */

/* Its `identity` and `dimension`, once they are known. */
json_t *store_read_encoder(const vector_source_t *source, err_t *err);
/* The vectors of those rows that have one. Sets a flag of `is_found` for each row. */
vectors_t *store_read_embeddings(const vector_source_t *source, const uint32_t *rows, size_t n,
                                 uint32_t dimension, bool *is_found, err_t *err);
/* One row for each vector, of which there may be none. Fails where the encoder had another
 * identity. */
int store_keep_embeddings(const vector_source_t *source, const char *identity, const uint32_t *rows,
                          const vectors_t *vectors, err_t *err);
