/* A pool read from a file and featurized on all cores while it is being read. */
#pragma once

#include "cartography/features/features.h"
#include "sampler/formats/read/reader.h"
#include "sampler/formats/read/where.h"
#include "sampler/local/labeled_files.h"

typedef struct {
    strings_t *ids, *texts;
    features_t *features; /* may be taken */
    uint32_t *positions;  /* each row's place among the file's items */
    bool *matches;        /* whether --where lets the row through */
} pool_chunk_t;

typedef struct {
    GPtrArray *chunks; /* of pool_chunk_t, in the file's order */
    size_t n_read;     /* the file's items, with those left out */
} pool_file_t;

/* Reads to the end, leaving out the ids that are labeled. `progress` gets the notes. */
pool_file_t *pool_file_read(reader_t *reader, const char *path, const labeled_files_t *labeled,
                            const where_t *where, sparse_kind_t sparse, const progress_t *progress,
                            err_t *err);
void pool_file_destroy(pool_file_t **self_p);
