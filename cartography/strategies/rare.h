/* Going after rare classes. A text of one is like few others in the pool, so the design would pass
 * it over, although its class is the one that the model knows least about. */
#pragma once

#include "cartography/base/rng.h"
#include "cartography/strategies/field.h"

/* Writes the field's texts at the borders of the classes that have less than an even share of the
 * labels, and returns how many: more the rarer those are, and at most `count`, the batch. */
size_t rare_hunt(const field_t *field, size_t count, rng_t *rng, uint32_t *positions);
