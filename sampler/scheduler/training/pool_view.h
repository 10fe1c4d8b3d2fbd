/* A project's pool at one moment, as its models see it: which features, and in which space.
 * Everything here blocks, so it is not for the loop's thread. */
#pragma once

#include "cartography/learn/examples.h"
#include "sampler/scheduler/training/workshop.h"
#include "sampler/store/shard.h"

/* Whole when it is made. */
typedef struct {
    errand_t errand;
    pool_info_t pool;
    pool_notes_t *notes;
    char *vectors; /* an encoder, IMPORTED_VECTORS or NULL */
    space_t *space;
    GBytes *packed_space;
    char *space_name; /* equal for equal spaces of one pool; NULL for a space that was given */
    bool is_partial;  /* the pool is large, and its rows are embedded only as they are needed */
    space_t *ngrams;  /* then the space of its n-grams alone, unless the view's was given */
    const char *note; /* for the user, or NULL */
} pool_view_t;

/* With the features that a round's options ask for. Has workers embed and count what is new.
 * Unless it `may_wait`, it has every row's features at hand: n-grams stand in for an encoder that
 * has not read the whole pool after a moment. */
pool_view_t *pool_view_new(const errand_t *errand, const json_t *options, bool may_wait,
                           err_t *err);
/* The first n shards, in a space that was made of them earlier, which it copies. `options` are
 * those of that time. */
pool_view_t *pool_view_in_space(const errand_t *errand, size_t n_shards, const space_t *space,
                                const json_t *options, err_t *err);
void pool_view_destroy(pool_view_t **self_p);

/* A request for one of a round's jobs, with its parameters about the pool. */
job_request_t pool_view_request(const pool_view_t *self, const char *kind);
/* Runs a job on the shards from `first` on. Fills the rest of `spread`, which has its stage and
 * its collector. */
int pool_view_spread(const pool_view_t *self, const job_request_t *request, size_t first,
                     spread_t spread, err_t *err);

/* The frames of some rows' texts and vectors. The second stays NULL without a dense part. The
 * notes keep the texts, so this is for rows that later rounds will ask for again. */
int pool_view_pack_rows(const pool_view_t *self, const uint32_t *rows, size_t n, GBytes **texts,
                        GBytes **vectors, err_t *err);
/* The texts of some rows. The notes keep those that `last`. */
strings_t *pool_view_texts(const pool_view_t *self, const uint32_t *rows, size_t n, bool last,
                           err_t *err);
/* The vectors of some rows, in a view with a dense part. The first has the store keep them. */
vectors_t *pool_view_lasting_vectors(const pool_view_t *self, const uint32_t *rows, size_t n,
                                     err_t *err);
vectors_t *pool_view_vectors(const pool_view_t *self, const uint32_t *rows, size_t n, err_t *err);
/* Featurizes texts in this process. `vectors` is NULL without a dense part. */
examples_t *pool_view_featurize(const pool_view_t *self, const strings_t *texts,
                                const vectors_t *vectors, err_t *err);
/* Featurizes a shard, of which these are the texts, in this process. */
examples_t *pool_view_examples(const pool_view_t *self, size_t shard, const strings_t *texts,
                               err_t *err);
