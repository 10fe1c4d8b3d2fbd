/* A plot's axes and size. */
#pragma once

#include "cartography/base/base.h"

typedef struct {
    const char *label;
    double min, max; /* both 0 to fit the data */
    bool percent;    /* 0.5 reads "50%" */
} axis_t;

typedef struct {
    const char *title;
    axis_t x, y;
    unsigned width, height; /* in pixels; 0 for 640 by 400 */
} plot_frame_t;
