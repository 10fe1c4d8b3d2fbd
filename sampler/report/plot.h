/* SVG plots. Add layers, then take the markup; axes fit the data unless given a range.
 *
 * Every string is plain text, escaped here. Strings and arrays are copied. Values that are not
 * finite are left out. A layer with a `name` appears in the legend. */
#pragma once

#include "sampler/report/frame.h"

typedef struct plot plot_t;

plot_t *plot_new(plot_frame_t frame);
void plot_destroy(plot_t **self_p);

/* The i-th of a set of distinct colors, as "#rrggbb". Layers take NULL for the next of these. */
const char *plot_color(size_t i);

/* A line through n points, over a band from `low` to `high` unless those are NULL. */
void plot_line(plot_t *self, const char *name, const char *color, const double *x, const double *y,
               const double *low, const double *high, size_t n);
/* `hover` is NULL, or holds the text to show over each point. */
void plot_scatter(plot_t *self, const char *name, const char *color, const double *x,
                  const double *y, const char *const *hover, size_t n);
/* Counts of n values in equal bins, over the x axis's range or else the values' own. */
void plot_histogram(plot_t *self, const char *name, const char *color, const double *values,
                    size_t n, size_t bins);
/* A horizontal bar for each label, from the top down, with whiskers unless `low` is NULL. The
 * values lie along the x axis. Use it as a plot's only layer. */
void plot_bars(plot_t *self, const char *color, const char *const *labels, const double *values,
               const double *low, const double *high, size_t n);

/* An <svg> element, which is also a whole SVG file. Caller frees. */
char *plot_svg(const plot_t *self);
/* One <svg> element with `main` on the left and n plots stacked at its right. Caller frees. */
char *plot_svg_beside(const plot_t *main, const plot_t *const *side, size_t n);
