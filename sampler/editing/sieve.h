/* The items of a project that pass some filters, a shard at a time. Everything here blocks. */
#pragma once

#include "sampler/formats/items.h"
#include "sampler/scheduler/goals/guesses.h"
#include "sampler/scheduler/training/workshop.h"
#include "sampler/store/shard.h"

typedef struct {
    size_t shard, n;
    uint32_t rows[SHARD_ROWS], groups[SHARD_ROWS];
    items_t *items;     /* with their labels, or NULL */
    guesses_t *guesses; /* by a row's place in the shard, where the filters needed them; or NULL */
} sieve_page_t;

void sieve_page_destroy(sieve_page_t **self_p);

/* A new object of its id, text, label, inherited and metadata. */
json_t *item_json(const item_t *item);

typedef struct sieve sieve_t;

/* Borrows the parameters: those of filter_params, and "ids", of which none may be unknown. */
sieve_t *sieve_new(const errand_t *errand, const json_t *params, bool with_removed, err_t *err);
void sieve_destroy(sieve_t **self_p);

const pool_info_t *sieve_pool(const sieve_t *self);
sieve_page_t *sieve_read(const sieve_t *self, size_t number, bool with_items, err_t *err);

/* Returns 1 to go on, 0 to stop, or -1. */
typedef int sieve_visit_fn(void *context, const sieve_page_t *page, err_t *err);
/* Visits the pages that are not empty, in order from that shard on, and reads some ahead. */
int sieve_walk(const sieve_t *self, size_t first, bool with_items, sieve_visit_fn *visit,
               void *context, err_t *err);

/* The row of each id in an array. Refuses an unknown one. Caller frees. */
uint32_t *sieve_find_ids(const errand_t *errand, json_t *ids, err_t *err);
