/* What a project's model gets of its suggestions. Blocks. */
#pragma once

#include "sampler/scheduler/training/pool_census.h"
#include "sampler/store/labels.h"
#include "sampler/store/suggestions.h"

/* Leaves `*suggestions` NULL where there are none. Adds their classes to `*classes`, which stay in
 * byte order: all of them, or in a project that declares classes only those. */
int suggested_read(const pool_view_t *view, suggestions_t **suggestions, strings_t **classes,
                   err_t *err);

/* Some unlabeled groups that have suggestions and are not in `sample`: those that the sources doubt
 * most, and others at random. Leaves `*more` NULL where there are none. */
int suggested_sample(const pool_view_t *view, const suggestions_t *suggestions,
                     const pool_sample_t *sample, const labels_t *labels, pool_sample_t **more,
                     err_t *err);
