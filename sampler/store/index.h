/* The index from ids to rows and from fingerprints to groups, as an import extends it.
 *
 * It is stored as a few runs that never change, each a hash of buckets. An import adds one run,
 * and folds into it the latest runs that are not much larger. So an import costs about its own
 * size whatever the pool's, and a look-up reads a logarithmic number of buckets. */
#pragma once

#include "sampler/store/upload.h"

/* What a commit needs to know of a staged row. */
typedef struct {
    uint64_t id, fingerprint;
    uint32_t text; /* a hash of the exact text */
    uint32_t line;
} row_key_t;

typedef struct {
    uint64_t hash;
    uint32_t value; /* an id's row, a fingerprint's group, or a group's count of duplicates */
    uint32_t text;  /* for an id */
} index_entry_t;

/* SHA-1, because that is the hash that Redis's Lua has. Reuses `sha1`. */
uint64_t index_hash(GChecksum *sha1, const char *name, size_t length);

typedef struct index index_t;

/* Reads enough of the project's `runs` to answer for these keys, and leaves room to add them. */
index_t *index_read(const upload_t *upload, const json_t *runs, const row_key_t *keys, size_t n,
                    err_t *err);
void index_destroy(index_t **self_p);

/* Valid until the next addition. */
const index_entry_t *index_find(const index_t *self, uint64_t hash);
/* Hints that the key is soon looked up. */
void index_prefetch(const index_t *self, const row_key_t *key);
void index_add(index_t *self, index_entry_t entry);
void index_add_duplicates(index_t *self, uint32_t group, uint32_t count);

/* Stages the new run for `attempt`, and describes it in import_publish's `args`. */
int index_write(const index_t *self, const upload_t *upload, const char *attempt, json_t *args,
                err_t *err);
