/* The items of a file that have a label. */
#pragma once

#include "cartography/base/progress.h"
#include "sampler/formats/items.h"
#include "workers/models/featurizer.h"

typedef struct {
    items_t *items;     /* at least one */
    vectors_t *vectors; /* or NULL */
} gold_t;

/* `vectors` names .npy files with a row for each item, labeled or not, or is NULL. `options` holds
 * read_params. `progress` gets what the reader has to say. */
gold_t *gold_read(const char *path, const json_t *vectors, const json_t *options,
                  const progress_t *progress, err_t *err);
gold_t *gold_select(const gold_t *self, const uint32_t *which, size_t n);
void gold_destroy(gold_t **self_p);
