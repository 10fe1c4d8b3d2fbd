/* A saved model on many texts at once, of which its encoder reads a part. */
#pragma once

#include "cartography/student/cascade.h"
#include "workers/models/trained.h"

typedef struct {
    const trained_t *trained;
    const strings_t *const *chunks;
    pool_t *pool;
    cascade_t *cascade;
} fast_t;

/* Whether the model is slow enough to gain from this. */
bool fast_helps(const trained_t *trained);

/* Borrows the model and the texts, which come in n chunks. */
fast_t *fast_new(const trained_t *trained, const strings_t *const *chunks, size_t n, err_t *err);
void fast_destroy(fast_t **self_p);

/* As trained_apply, for one of the chunks. */
float *fast_outputs(const fast_t *self, size_t chunk);
