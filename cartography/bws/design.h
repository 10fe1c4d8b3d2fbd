/* Fixed designs for best-worst scaling: which items are shown together. */
#pragma once

#include "cartography/base/param.h"

enum {
    BWS_MAX_SIZE = 8,
    BWS_MAX_ITEMS = 1000000,
};

typedef struct {
    size_t n, size;
    uint32_t *items; /* n x size, numbered from 0 */
} bws_tuples_t;

bws_tuples_t *bws_tuples_new(size_t n, size_t size);
void bws_tuples_destroy(bws_tuples_t **self_p);

typedef struct {
    int64_t size;
    int64_t appearances;
    int64_t max_shared;
    int64_t seed;
} bws_design_t;

extern const param_t bws_design_params[];

size_t bws_count_tuples(const bws_design_t *design, size_t n_items);

/* Each item is in `appearances` tuples, no two tuples share more than `max_shared` items, and
 * pairs are spread as evenly as a bounded search can make them. Where the last tuple would be
 * short, the items that fill it appear once more. Fails with ERR_INPUT where no such design
 * exists or none is found. Time is linear in the number of items. */
bws_tuples_t *bws_design(const bws_design_t *design, size_t n_items, err_t *err);
