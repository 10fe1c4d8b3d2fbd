/* Train, dev and test parts of a finished data set. Each class is divided in proportion, copies of
 * a text stay together, and the test part has only people's labels of items that chance picked. */
#pragma once

#include "sampler/scheduler/training/pool_census.h"
#include "sampler/store/labels.h"

typedef enum {
    SPLIT_NONE, /* no split was asked for, or the item has no label */
    SPLIT_TRAIN,
    SPLIT_DEV,
    SPLIT_TEST,
} split_part_t;

/* NULL for SPLIT_NONE. */
const char *split_part_name(split_part_t part);

typedef struct {
    double dev;                   /* its share of the rows that it may take */
    size_t most_dev_copies;       /* of a text that it takes */
    GBytes *test;                 /* a bit for each of that part's groups */
    size_t n_test, n_test_wanted; /* rows */
} splits_t;

/* `shares` is "TRAIN,DEV,TEST", such as "80,10,10". `drawn` has a bit for each group that chance
 * picked. */
splits_t *splits_new(const char *shares, const pool_census_t *census, const labels_t *labels,
                     GBytes *drawn, err_t *err);
void splits_destroy(splits_t **self_p);

/* The part of each of a shard's items, whose groups these are. Equal input gives equal parts. */
void splits_assign(const splits_t *self, const pool_census_t *census, const uint32_t *groups,
                   const strings_t *labels, bool by_class, split_part_t *parts);
