/* Packs texts into batches by length, so that hardly a row of a batch is left empty. */
#pragma once

#include "cartography/encoder/transformer.h"

typedef struct {
    size_t capacity; /* tokens in a batch at most: a multiple of TILE_ROWS */
    size_t n_batches;
    size_t *starts;  /* n_batches + 1 offsets into order */
    uint32_t *order; /* every text once */
} packing_t;

/* Few texts get smaller batches, so that each of `threads` has one. */
packing_t *packing_new(const token_ids_t *texts, size_t n, unsigned threads);
void packing_destroy(packing_t **self_p);
