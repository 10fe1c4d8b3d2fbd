/* The regions of a pool where labels teach nothing or people skip, as users are told of them. */
#pragma once

#include "cartography/base/progress.h"
#include "cartography/survey/barren.h"
#include "sampler/formats/items.h"

#include <jansson.h>

#define BARREN_HELP                                                                              \
    "Regions where people skip or labels teach nothing, each with cause, size, share, labeled, " \
    "skipped, correctness, chance, words and examples"

/* Adds the ids and texts of n rows to `items`. */
typedef int barren_reader_fn(const void *context, const uint32_t *rows, size_t n, items_t *items,
                             err_t *err);

/* A new array with an object for each region. */
json_t *barren_describe(const barren_list_t *list, barren_reader_fn *read, const void *context,
                        err_t *err);
/* Gives `progress` a sentence on each of those objects. */
void barren_note(const json_t *regions, const progress_t *progress);
