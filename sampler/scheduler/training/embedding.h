/* Has workers embed those rows of a pool that are asked for, each once. Blocks: not for the loop's
 * thread. */
#pragma once

#include "cartography/features/vectors.h"
#include "sampler/scheduler/training/workshop.h"

/* Whose vectors. All of it is borrowed. */
typedef struct {
    const errand_t *errand;
    pool_notes_t *notes;
    const char *encoder;
    uint32_t dimension;
} embedding_t;

/* Sets the dimension. Fails for an unusable encoder. */
int embedding_open(embedding_t *self, err_t *err);

/* From the server's memory, else from the store, else from workers. Those that `last` go into the
 * store as they are made, so work that is cut short is not lost. Heeds the errand's patience. */
vectors_t *embedding_of_rows(const embedding_t *self, const uint32_t *rows, size_t n, bool last,
                             err_t *err);
/* Sees to it that the store has the vectors of all rows of the first n shards. */
int embedding_complete(const embedding_t *self, size_t n_shards, err_t *err);

/* Embeds a few texts at once, and fails unless each gets `dimension` numbers. */
vectors_t *embedding_of_texts(const errand_t *errand, const char *encoder, const strings_t *texts,
                              uint32_t dimension, err_t *err);
