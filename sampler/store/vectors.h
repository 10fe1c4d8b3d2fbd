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

/* As vectors_pack writes them. */
GBytes *store_read_shard_vectors(const vector_source_t *source, size_t shard, err_t *err);
vectors_t *store_read_row_vectors(const vector_source_t *source, const uint32_t *rows, size_t n,
                                  uint32_t dimension, err_t *err);
