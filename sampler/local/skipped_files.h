/* The items of --skipped: those that people passed over. */
#pragma once

#include "sampler/formats/items.h"
#include "workers/models/featurizer.h"

/* `paths` is an array. `options` holds read_params. Leaves out the rows that have a label, so that
 * a batch that was partly filled in may be given as it is. */
items_t *skipped_files_read(const json_t *paths, const json_t *options, const progress_t *progress,
                            err_t *err);

/* One example for each of the texts that is not among `labeled`. A text that the pool has is taken
 * from there, with its vector. `eligible` has a flag for each row of the pool, and loses theirs.
 * `other_space` is NULL, or the examples' space where the pool has no vectors. */
examples_t *skipped_examples(const strings_t *texts, const examples_t *labeled, const pool_t *pool,
                             space_t *other_space, bool *eligible, const featurizer_t *featurizer,
                             const progress_t *progress, err_t *err);
