/* An encoder's vectors in a file, by their texts, so that a later command need not make them again.
 * Processes may share it. It is only a cache: a file that is missing, damaged or cannot be written
 * costs time alone. For one thread. */
#pragma once

#include "cartography/features/vectors.h"
#include "workers/models/encoders/encoder.h"

typedef struct vector_cache vector_cache_t;

/* In the folder CARTAL_VECTOR_CACHE, or else the user's cache. NULL where that variable is empty,
 * or the file cannot be opened. */
vector_cache_t *vector_cache_open(const encoder_t *encoder);
void vector_cache_destroy(vector_cache_t **self_p);

/* Embeds the texts that it lacks, and keeps them. `self` may be NULL. */
vectors_t *vector_cache_embed(vector_cache_t *self, const encoder_t *encoder,
                              const strings_t *texts, const progress_t *progress, err_t *err);
