/* The time to make the default design, from 1,000 items to 100,000. */
#include "cartography/bws/design.h"

#include <math.h>
#include <stdio.h>

static double fastest_of_five(size_t n_items)
{
    double fastest = INFINITY;
    for (int seed = 0; seed < 5; seed++) {
        err_t err = {0};
        int64_t start = g_get_monotonic_time();
        OWNED(bws_tuples) *tuples = bws_design(&(bws_design_t){4, 8, 2, seed}, n_items, &err);
        if (!tuples)
            g_error("%s", err.message);
        fastest = fmin(fastest, (double)(g_get_monotonic_time() - start));
    }
    return fastest;
}

int main(void)
{
    puts("  items        ms  microseconds an item");
    for (size_t n = 1000; n <= 100000; n *= 10) {
        double microseconds = fastest_of_five(n);
        printf("%7zu  %8.1f  %20.1f\n", n, microseconds / 1e3, microseconds / (double)n);
    }
    return 0;
}
