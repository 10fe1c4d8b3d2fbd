/* A pass over a whole pool that needs no vectors, to find the few rows that are worth embedding.
 * Like a scan, it gives the same however the pool is divided. */
#pragma once

#include "cartography/round/check.h"
#include "cartography/round/round.h"

/* What a scout fills, each in the order of candidate_compare. */
typedef enum {
    LIST_SAMPLE,   /* first by a draw that never changes, so that its vectors stay useful */
    LIST_DRAWN,    /* a round's top-ups */
    LIST_RANKED,   /* by the keys of `fit`, or without one in the order of the strategy random */
    LIST_OF_CLASS, /* and so on for each of the student's classes: nearest to its border */
} scout_list_t;

typedef struct {
    uint64_t seed; /* the fit's of the round */
    task_t task;
    fit_t *fit;         /* of the round's strategy on n-grams, or NULL */
    linear_t *student;  /* or NULL */
    bool seeks_members; /* a class's list has its likeliest members instead */
    uint32_t n_lists;
    uint32_t *wanted; /* the length of each list */
} scout_t;

/* Takes the student, which may be NULL. It wants nothing yet. */
scout_t *scout_new(linear_t *student);
void scout_destroy(scout_t **self_p);
void scout_pack(const scout_t *self, GByteArray *out);
scout_t *scout_unpack(unpack_t *in);
/* Whether one from elsewhere is safe to use in this space. */
bool scout_matches(const scout_t *self, const space_t *ngrams);

typedef struct {
    uint64_t eligible;
    uint32_t n_lists;
    size_t *lengths;
    candidate_t **lists;
} finds_t;

/* Uses all cores. `spec` and `ngrams` may be NULL for a scout with neither fit nor student. */
finds_t *scout_run(const scout_t *self, const round_spec_t *spec, const space_t *ngrams,
                   const scan_shard_t *shards, size_t n_shards);
/* The same on a pool of n-grams in memory. `eligible` has a flag for each row. */
finds_t *scout_pool(const scout_t *self, const round_spec_t *spec, const pool_t *pool,
                    const bool *eligible);

void finds_destroy(finds_t **self_p);
/* Merges `part`, which it takes, into those so far, or NULL. */
void finds_absorb(finds_t **all, finds_t *part, const scout_t *scout);
/* The rows of a list. Caller frees. */
uint32_t *finds_rows(const finds_t *self, uint32_t list);
void finds_pack(const finds_t *self, GByteArray *out);
finds_t *finds_unpack(unpack_t *in);
/* Whether finds from another process answer the scout. Reads the question's rows alone. */
int finds_check(const finds_t *self, const scout_t *scout, const question_t *question, err_t *err);
