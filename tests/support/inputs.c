#include "tests/support/inputs.h"

#include "tests/support/test.h"

float *random_floats(rng_t *rng, size_t n)
{
    float *values = g_new(float, n);
    for (size_t i = 0; i < n; i++)
        values[i] = (float)rng_normal(rng);
    test_keep((char *)values);
    return values;
}

round_spec_t spec_for(const char *strategy, int64_t count)
{
    round_spec_t spec = round_spec_defaults();
    spec.strategy = strategy;
    spec.count = count;
    return spec;
}
