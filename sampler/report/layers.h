/* What a plot holds between plot.c, which collects it, and svg.c, which draws it. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/report/frame.h"

typedef enum {
    LAYER_LINE,
    LAYER_SCATTER,
    LAYER_HISTOGRAM,
    LAYER_BARS,
} layer_kind_t;

/* A mark of a layer. The extent is a line's band along y, and a bin or a whisker along x. */
typedef struct {
    double x, y, low, high;
} mark_t;

typedef struct {
    layer_kind_t kind;
    const char *name, *color;
    mark_t *marks;
    size_t n;
    strings_t *texts; /* one for each mark, or none */
} layer_t;

struct plot {
    plot_frame_t frame;
    GArray *layers;
    GStringChunk *strings;
};
