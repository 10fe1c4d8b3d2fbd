/* An import's staged parts, as its commit reads them back. */
#pragma once

#include "sampler/store/index.h"
#include "sampler/store/shard.h"

typedef struct {
    char *source;
    size_t first, n;                /* its keys */
    strings_t *labels, *annotators; /* NULL where no row has a label */
} staged_part_t;

typedef struct {
    size_t n_parts;
    staged_part_t *parts;
    GArray *keys; /* of row_key_t */
    size_t dimension;
    bool sparse_pairs;
} staged_t;

staged_t *staged_read(const upload_t *upload, size_t n_parts, err_t *err);
void staged_destroy(staged_t **self_p);
/* The task that the labels suggest, as for a file that `cartal sample` reads. */
const char *staged_task(const staged_t *self);

/* A part's rows and vectors. */
shard_t *staged_read_shard(const upload_t *upload, size_t number, err_t *err);
/* Stores blobs under an array of names, whose reference it takes. Empty blobs are left out. */
int staged_put(const upload_t *upload, json_t *names, const GPtrArray *blobs, err_t *err);
