/* Has workers embed a pool, once and in the background. Blocks: not for the loop's thread. */
#pragma once

#include "cartography/features/vectors.h"
#include "sampler/scheduler/training/workshop.h"
#include "sampler/store/shard.h"

typedef struct {
    size_t n_shards; /* that have vectors, from the first */
    uint32_t dimension;
} embedding_state_t;

/* Starts or resumes the work unless it is done, and says how far it is. Waits a moment for a
 * small pool, or else to the end. Fails for an unusable encoder. */
int embedding_ensure(const errand_t *errand, const pool_info_t *pool, const char *encoder,
                     bool to_the_end, embedding_state_t *state, err_t *err);

/* Embeds a few texts at once, and fails unless each gets `dimension` numbers. */
vectors_t *embedding_of_texts(const errand_t *errand, const char *encoder, const strings_t *texts,
                              uint32_t dimension, err_t *err);
