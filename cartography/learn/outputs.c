#include "cartography/learn/outputs.h"

#include <math.h>

float outputs_squash(float *score, float lowest, float highest)
{
    float middle = lowest / 2 + highest / 2, reach = highest / 2 - lowest / 2;
    float bent = reach > 0 ? tanhf((*score - middle) / reach) : 0;
    *score = middle + reach * bent;
    return 1 - bent * bent;
}

enum {
    MARGIN_LANES = 16
};

/* Side by side, so that compilers use vectors and no branch depends on the data. */
static void top_two_gaps(const float *outputs, size_t width, float *restrict margins)
{
    float first[MARGIN_LANES], second[MARGIN_LANES], column[MARGIN_LANES];
    for (size_t i = 0; i < MARGIN_LANES; i++)
        first[i] = second[i] = -INFINITY;
    for (size_t k = 0; k < width; k++) {
#pragma GCC unroll 16
        for (size_t i = 0; i < MARGIN_LANES; i++)
            column[i] = outputs[i * width + k];
        for (size_t i = 0; i < MARGIN_LANES; i++) {
            float lower = MIN(first[i], column[i]);
            second[i] = MAX(lower, second[i]);
            first[i] = MAX(column[i], first[i]);
        }
    }
    for (size_t i = 0; i < MARGIN_LANES; i++)
        margins[i] = first[i] - second[i];
}

void outputs_margins(task_t task, const float *outputs, size_t n, uint32_t width, float *margins)
{
    size_t i = 0;
    for (; task == TASK_CLASSIFY && width >= 2 && i + MARGIN_LANES <= n; i += MARGIN_LANES)
        top_two_gaps(outputs + i * width, width, margins + i);
    for (; i < n; i++)
        margins[i] = outputs_contest(task, outputs + i * width, width).margin;
}
