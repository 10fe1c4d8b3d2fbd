/* Rows never change once they are in a project. So where an import brings a known row with other
 * metadata or another vector, those are left out, and the user must hear of it. */
#pragma once

#include "sampler/store/shard.h"
#include "sampler/store/upload.h"

typedef struct {
    size_t metadata, vectors; /* rows of each kind */
} ignored_t;

/* Compares entry positions[i] of `given` with rows[i] of the project, for i below n. Blocks. */
int known_rows_compare(const upload_t *upload, const shard_t *given, const uint32_t *positions,
                       const uint32_t *rows, size_t n, ignored_t *ignored, err_t *err);
