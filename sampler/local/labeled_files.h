/* The labeled items that a command reads from one or more files. */
#pragma once

#include "cartography/base/progress.h"
#include "cartography/learn/targets.h"
#include "sampler/formats/items.h"

#include <jansson.h>

typedef struct {
    items_t *items;    /* those with a label that stands; an id comes again for another annotator */
    GArray *positions; /* of uint32_t: each item's place among all that the files held */
    size_t n_read;     /* how many that was, with or without a label */
    GHashTable *by_id; /* id to one past its last index */
    strings_t *classes; /* in byte order */
    targets_t *targets;
} labeled_files_t;

/* `paths` is an array, or NULL for none. `options` holds read_params, and perhaps "task". */
labeled_files_t *labeled_files_read(const json_t *paths, const json_t *options,
                                    const progress_t *progress, err_t *err);
void labeled_files_destroy(labeled_files_t **self_p);

/* Leaves one item for each id, with what its annotators agree on, and none where they tie. */
void labeled_files_merge_votes(labeled_files_t *self, const progress_t *progress);

/* The text that an id has here, or NULL. Safe from several threads. */
const char *labeled_files_text(const labeled_files_t *self, const char *id);
