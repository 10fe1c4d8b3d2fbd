/* Which texts have been seen, for pools too large for a general hash table to be quick. */
#pragma once

#include "cartography/base/base.h"

typedef struct fingerprint_set fingerprint_set_t;

/* Holds at most `capacity`. */
fingerprint_set_t *fingerprint_set_new(size_t capacity);
void fingerprint_set_destroy(fingerprint_set_t **self_p);

/* Adds those of n fingerprints that are `wanted`, or all where that is NULL. Sets `is_new` for each
 * that was not there before, unless it is NULL. */
void fingerprint_set_add(fingerprint_set_t *self, const uint64_t *fingerprints, size_t n,
                         const bool *wanted, bool *is_new);
