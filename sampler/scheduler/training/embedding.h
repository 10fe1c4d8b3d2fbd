/* Has workers embed a pool, once and in the background. Blocks: not for the loop's thread. */
#pragma once

#include "sampler/scheduler/training/fitting.h"
#include "sampler/store/vectors.h"

typedef struct {
    size_t n_shards; /* that have vectors, from the first */
    uint32_t dimension;
} embedding_state_t;

/* Starts or resumes the work unless it is done, and says how far it is. Waits a moment for a
 * small pool, and to the end under the option await_vectors. Fails for an unusable encoder. */
int embedding_ensure(const fitting_t *fitting, const char *encoder, embedding_state_t *state,
                     err_t *err);

/* Embeds a few texts at once. The reply has "identity" and "dimension", and the packed vectors. */
message_t *embedding_of_texts(const fitting_t *fitting, const char *encoder, const strings_t *texts,
                              err_t *err);
