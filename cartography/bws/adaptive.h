/* Chooses tuples from the judgments so far, in place of a fixed design. */
#pragma once

#include "cartography/bws/judgments.h"

/* The next batch: the half of the items whose rank is least sure, each beside others that it
 * may be level with. With no judgments the batch is random. Needs at least `size` items.
 *
 * Items meet their equals here, so counting would score them all near 0: use BWS_LUCE. */
bws_tuples_t *bws_adaptive_batch(const bws_judgments_t *judgments, size_t size, uint64_t seed);
