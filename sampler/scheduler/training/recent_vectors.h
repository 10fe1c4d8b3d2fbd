/* The vectors of a pool's rows that a server has used lately, in bounded memory. Reference counted,
 * and for any thread. */
#pragma once

#include "cartography/features/vectors.h"
#include "sampler/scheduler/training/pool_notes.h"

typedef struct recent_vectors recent_vectors_t;

/* Those that the notes have of this encoder; at first none. */
recent_vectors_t *recent_vectors_of(pool_notes_t *notes, const char *encoder, uint32_t dimension);
void recent_vectors_destroy(recent_vectors_t **self_p);

typedef enum {
    VECTOR_ABSENT,
    VECTOR_IN_MEMORY,
    VECTOR_STORED, /* in Redis too */
} vector_home_t;

/* Writes the row's vector as number i of `out`, unless it is absent. */
vector_home_t recent_vectors_get(recent_vectors_t *self, uint32_t row, vectors_t *out, size_t i);
void recent_vectors_put(recent_vectors_t *self, uint32_t row, const vectors_t *from, size_t i,
                        vector_home_t home);
