/* Small inputs for the unit tests of learning. */
#pragma once

#include "cartography/base/rng.h"
#include "cartography/round/spec.h"

/* Standard normal values, which live until the test ends. */
float *random_floats(rng_t *rng, size_t n);
round_spec_t spec_for(const char *strategy, int64_t count);
