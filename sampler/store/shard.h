/* The pool is a list of shards, which change only by an edit, and that gives the pool a new uid.
 *
 * A shard has at most SHARD_ROWS rows, and row r is entry r % SHARD_ROWS of shard r / SHARD_ROWS.
 * Every id has a row. Rows whose texts have one fingerprint form a group, which is named by its
 * first row. Labels, leases and rankings are about groups. */
#pragma once

#include "cartography/features/features.h"
#include "sampler/store/store.h"

/* The group of a row that an edit has taken out of the pool. An erased one's strings are empty. */
#define ROW_REMOVED UINT32_MAX

typedef struct {
    size_t n;
    strings_t *ids, *texts, *metadata; /* metadata is a JSON object's text, or "" */
    uint32_t *groups;                  /* of each row; NULL where each is the first of its group */
    size_t dimension;
    float *vectors; /* n * dimension, or NULL */
} shard_t;

void shard_destroy(shard_t **self_p);

/* Of entry i in the shard of that number. */
static inline uint32_t shard_group(const shard_t *self, size_t number, size_t i)
{
    return self->groups ? self->groups[i] : (uint32_t)(number * SHARD_ROWS + i);
}

/* The ids, texts and metadata as they are stored. */
GBytes *shard_pack(const strings_t *ids, const strings_t *texts, const strings_t *metadata);
/* `groups` and `vectors` are the stored arrays, and empty where there are none. */
shard_t *shard_unpack(GBytes *rows, GBytes *groups, GBytes *vectors, err_t *err);

/* What a project's pool holds now. Later imports only add shards. */
typedef struct {
    char uid[33]; /* differs from that of any other project, even a deleted one of this name */
    size_t n_shards, n_items, n_groups, n_removed;
    size_t dimension;  /* of imported vectors; 0 for none */
    bool sparse_pairs; /* the texts are LIBSVM features */
} pool_info_t;

/* These block: not for the loop's thread. */
int store_read_pool(store_t *store, const char *project, pool_info_t *info, err_t *err);
shard_t *store_read_shard(store_t *store, const char *project, size_t number, bool with_vectors,
                          err_t *err);
/* Any n rows, in the order given, as if they were one shard of any size, with no groups. */
shard_t *store_read_rows(store_t *store, const char *project, const uint32_t *rows, size_t n,
                         bool with_vectors, err_t *err);
