#include "sampler/report/plot.h"
#include "sampler/report/layers.h"

#include <math.h>

static const char *keep(plot_t *self, const char *string)
{
    return string ? g_string_chunk_insert(self->strings, string) : NULL;
}

static void clear_layer(void *element)
{
    layer_t *layer = element;
    g_free(layer->marks);
    strings_destroy(&layer->texts);
}

plot_t *plot_new(plot_frame_t frame)
{
    plot_t *self = g_new0(plot_t, 1);
    self->strings = g_string_chunk_new(256);
    self->layers = g_array_new(FALSE, FALSE, sizeof(layer_t));
    g_array_set_clear_func(self->layers, clear_layer);
    frame.title = keep(self, frame.title);
    frame.x.label = keep(self, frame.x.label);
    frame.y.label = keep(self, frame.y.label);
    frame.width = frame.width ? frame.width : 640;
    frame.height = frame.height ? frame.height : 400;
    self->frame = frame;
    return self;
}

void plot_destroy(plot_t **self_p)
{
    g_autofree plot_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_array_unref(self->layers);
    g_string_chunk_free(self->strings);
}

const char *plot_color(size_t i)
{
    /* The first six stay apart under the common kinds of color blindness (Okabe and Ito). */
    static const char *const colors[] = {
        "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#6a3d9a", "#8c564b",
        "#a6a600", "#17415f", "#e7298a", "#66a61e", "#fb9a99", "#00b7b7", "#333333",
    };
    return colors[i % G_N_ELEMENTS(colors)];
}

static layer_t *add_layer(plot_t *self, layer_kind_t kind, const char *name, const char *color,
                          size_t capacity)
{
    layer_t layer = {
        .kind = kind,
        .name = keep(self, name),
        .color = color ? keep(self, color) : plot_color(self->layers->len),
        .marks = g_new0(mark_t, capacity),
        .texts = strings_new(),
    };
    g_array_append_val(self->layers, layer);
    return &g_array_index(self->layers, layer_t, self->layers->len - 1);
}

static void add_mark(layer_t *layer, mark_t mark, const char *text)
{
    if (!isfinite(mark.x) || !isfinite(mark.y))
        return;
    layer->marks[layer->n++] = mark;
    if (text)
        strings_add(layer->texts, text);
}

static double bound(const double *bounds, size_t i, double otherwise)
{
    return bounds && isfinite(bounds[i]) ? bounds[i] : otherwise;
}

void plot_line(plot_t *self, const char *name, const char *color, const double *x, const double *y,
               const double *low, const double *high, size_t n)
{
    layer_t *layer = add_layer(self, LAYER_LINE, name, color, n);
    for (size_t i = 0; i < n; i++)
        add_mark(layer, (mark_t){x[i], y[i], bound(low, i, y[i]), bound(high, i, y[i])}, NULL);
}

void plot_scatter(plot_t *self, const char *name, const char *color, const double *x,
                  const double *y, const char *const *hover, size_t n)
{
    layer_t *layer = add_layer(self, LAYER_SCATTER, name, color, n);
    for (size_t i = 0; i < n; i++)
        add_mark(layer, (mark_t){x[i], y[i], y[i], y[i]}, hover ? hover[i] : NULL);
}

void plot_histogram(plot_t *self, const char *name, const char *color, const double *values,
                    size_t n, size_t bins)
{
    double min = self->frame.x.min, max = self->frame.x.max;
    if (min == max) {
        min = INFINITY, max = -INFINITY;
        for (size_t i = 0; i < n; i++)
            if (isfinite(values[i]))
                min = fmin(min, values[i]), max = fmax(max, values[i]);
    }
    if (min == max)
        min -= 0.5, max += 0.5;
    if (min > max || !bins)
        return;

    layer_t *layer = add_layer(self, LAYER_HISTOGRAM, name, color, bins);
    double width = (max - min) / (double)bins;
    for (size_t bin = 0; bin < bins; bin++) {
        double low = min + width * (double)bin;
        layer->marks[layer->n++] = (mark_t){low + width / 2, 0, low, low + width};
    }
    for (size_t i = 0; i < n; i++)
        if (values[i] >= min && values[i] <= max)
            layer->marks[MIN((size_t)((values[i] - min) / width), bins - 1)].y++;
}

void plot_bars(plot_t *self, const char *color, const char *const *labels, const double *values,
               const double *low, const double *high, size_t n)
{
    layer_t *layer = add_layer(self, LAYER_BARS, NULL, color, n);
    for (size_t i = 0; i < n; i++) {
        double value = values[i];
        add_mark(layer,
                 (mark_t){value, (double)layer->n, bound(low, i, value), bound(high, i, value)},
                 labels[i]);
    }
}
