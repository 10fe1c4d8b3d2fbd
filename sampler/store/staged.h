/* An import's parts: staging them, and reading them back for its commit. Everything here blocks. */
#pragma once

#include "sampler/formats/items.h"
#include "sampler/store/index.h"
#include "sampler/store/shard.h"

enum {
    IMPORT_MAX_ROWS = 100 * 1000 * 1000, /* in one commit */
    IMPORT_MAX_DIMENSION = 1 << 16,
};

typedef struct {
    const char *source;   /* the file's name, for messages */
    const items_t *items; /* from 1 to SHARD_ROWS */
    GBytes *vectors;      /* a row of float32 for each item; empty for none */
} import_part_t;

/* Parts are numbered from 0. Staging one again replaces it. */
int import_stage(const upload_t *upload, size_t number, const import_part_t *part, err_t *err);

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
