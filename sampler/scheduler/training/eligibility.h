/* Which rows of a pool a round may pick: of each group of duplicates, the first row that passes
 * the round's filter. */
#pragma once

#include "cartography/base/progress.h"
#include "cartography/features/features.h"
#include "sampler/store/labels.h"

typedef struct eligibility eligibility_t;

void eligibility_destroy(eligibility_t **self_p);

/* Makes *self_p, which may be NULL, cover `n_shards` under the conditions `where`. Reads only the
 * shards that it has not seen under these conditions. Blocks. */
int eligibility_update(eligibility_t **self_p, store_t *store, const char *project, size_t n_shards,
                       json_t *where, const progress_t *progress, err_t *err);

/* A bit for each row, SHARD_ROWS to a shard, without the groups that have labels or were skipped.
 */
GBytes *eligibility_bits(const eligibility_t *self, const labels_t *labels);
/* The group of an eligible row. */
uint32_t eligibility_group(const eligibility_t *self, uint32_t row);
