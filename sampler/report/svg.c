/* Draws plots. Styles are attributes, so that a plot looks the same alone and inside a page. */
#include "sampler/report/layers.h"
#include "sampler/report/markup.h"
#include "sampler/report/plot.h"

#include <math.h>

enum {
    CHARACTER_WIDTH = 7, /* a generous mean for 12-pixel text */
    LABEL_LIMIT = 28,    /* characters of a bar's label or a legend's entry */
    LEGEND_ROW = 18,
};

/* Maps values to the pixels from `from` to `to`. */
typedef struct {
    double min, max, step;
    double from, to;
} scale_t;

typedef struct {
    GString *out;
    const plot_t *plot;
    scale_t x, y;
} canvas_t;

static const layer_t *layer_at(const plot_t *plot, size_t i)
{
    return &g_array_index(plot->layers, layer_t, i);
}

static const layer_t *bars_of(const plot_t *plot)
{
    return plot->layers->len && layer_at(plot, 0)->kind == LAYER_BARS ? layer_at(plot, 0) : NULL;
}

static double pixel(const scale_t *scale, double value)
{
    double share = (value - scale->min) / (scale->max - scale->min);
    return scale->from + CLAMP(share, 0, 1) * (scale->to - scale->from);
}

static void cover(scale_t *scale, double low, double high)
{
    scale->min = fmin(scale->min, low);
    scale->max = fmax(scale->max, high);
}

static void cover_layer(canvas_t *canvas, const layer_t *layer)
{
    bool along_x = layer->kind == LAYER_HISTOGRAM || layer->kind == LAYER_BARS;
    for (const mark_t *mark = layer->marks; mark < layer->marks + layer->n; mark++) {
        cover(&canvas->x, mark->x, mark->x);
        cover(&canvas->y, mark->y, mark->y);
        cover(along_x ? &canvas->x : &canvas->y, mark->low, mark->high);
    }
    if (along_x)
        cover(layer->kind == LAYER_BARS ? &canvas->x : &canvas->y, 0, 0);
}

/* Picks a step of 1, 2 or 5 times a power of ten, and widens a fitted range to whole steps. */
static void choose_ticks(scale_t *scale, const axis_t *axis, double spacing)
{
    bool given = axis->min < axis->max;
    if (given)
        scale->min = axis->min, scale->max = axis->max;
    else if (scale->min > scale->max)
        scale->min = 0, scale->max = 1;
    if (scale->max - scale->min <= 1e-9 * fabs(scale->max)) {
        double room = fmax(0.5, fabs(scale->max) / 10);
        scale->min -= room, scale->max += room;
    }
    double rough = (scale->max - scale->min) / fmax(2, fabs(scale->to - scale->from) / spacing);
    double power = pow(10, floor(log10(rough))), ratio = rough / power;
    scale->step = power * (ratio > 7 ? 10 : ratio > 3.2 ? 5 : ratio > 1.4 ? 2 : 1);
    if (!given) {
        scale->min = floor(scale->min / scale->step + 1e-9) * scale->step;
        scale->max = ceil(scale->max / scale->step - 1e-9) * scale->step;
    }
}

static void draw_text(GString *out, double x, double y, const char *attributes, const char *text)
{
    g_string_append_printf(out, "<text x='%.1f' y='%.1f' %s>", x, y, attributes);
    markup_append_text(out, text);
    g_string_append(out, "</text>\n");
}

static void draw_rule(GString *out, double x1, double y1, double x2, double y2, const char *color)
{
    g_string_append_printf(out, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s'/>\n", x1, y1, x2, y2,
                           color);
}

static void draw_ticks(const canvas_t *canvas, const scale_t *scale, const axis_t *axis)
{
    double first = ceil(scale->min / scale->step - 1e-6);
    for (int i = 0; (first + i) * scale->step <= scale->max + scale->step * 1e-6; i++) {
        double value = (first + i) * scale->step, at = pixel(scale, value);
        g_autofree char *text =
            axis->percent ? g_strdup_printf("%g%%", 100 * value) : g_strdup_printf("%.7g", value);
        const char *color = value == 0 ? "#b8bfc7" : "#e8ebee";
        if (scale == &canvas->x) {
            draw_rule(canvas->out, at, canvas->y.from, at, canvas->y.to, color);
            draw_text(canvas->out, at, canvas->y.from + 16, "text-anchor='middle'", text);
        } else {
            draw_rule(canvas->out, canvas->x.from, at, canvas->x.to, at, color);
            draw_text(canvas->out, canvas->x.from - 6, at + 4, "text-anchor='end'", text);
        }
    }
}

static void draw_axes(const canvas_t *canvas)
{
    const plot_frame_t *frame = &canvas->plot->frame;
    draw_ticks(canvas, &canvas->x, &frame->x);
    if (!bars_of(canvas->plot))
        draw_ticks(canvas, &canvas->y, &frame->y);
    if (frame->x.label)
        draw_text(canvas->out, (canvas->x.from + canvas->x.to) / 2, canvas->y.from + 35,
                  "text-anchor='middle'", frame->x.label);
    if (frame->y.label)
        draw_text(canvas->out, -(canvas->y.from + canvas->y.to) / 2, 15,
                  "text-anchor='middle' transform='rotate(-90)'", frame->y.label);
}

static void append_point(const canvas_t *canvas, double x, double y)
{
    g_string_append_printf(canvas->out, "%.1f,%.1f ", pixel(&canvas->x, x), pixel(&canvas->y, y));
}

static void draw_line(const canvas_t *canvas, const layer_t *layer)
{
    g_string_append(canvas->out, "<polygon fill-opacity='.14' points='");
    for (size_t i = 0; i < layer->n; i++)
        append_point(canvas, layer->marks[i].x, layer->marks[i].high);
    for (size_t i = layer->n; i-- > 0;)
        append_point(canvas, layer->marks[i].x, layer->marks[i].low);
    g_string_append_printf(canvas->out,
                           "'/>\n<polyline fill='none' stroke='%s' stroke-width='2' "
                           "stroke-linejoin='round' stroke-linecap='round' points='",
                           layer->color);
    if (layer->n == 1) /* a line of no length shows as a dot */
        append_point(canvas, layer->marks[0].x, layer->marks[0].y);
    for (size_t i = 0; i < layer->n; i++)
        append_point(canvas, layer->marks[i].x, layer->marks[i].y);
    g_string_append(canvas->out, "'/>\n");
}

static void draw_scatter(const canvas_t *canvas, const layer_t *layer)
{
    size_t all = 0;
    for (size_t i = 0; i < canvas->plot->layers->len; i++)
        all += layer_at(canvas->plot, i)->n;
    double radius = all > 2000 ? 2.2 : all > 200 ? 3 : 4;
    for (size_t i = 0; i < layer->n; i++) {
        g_string_append_printf(canvas->out, "<circle cx='%.1f' cy='%.1f' r='%g' opacity='.65'>",
                               pixel(&canvas->x, layer->marks[i].x),
                               pixel(&canvas->y, layer->marks[i].y), radius);
        if (layer->texts->n) {
            g_string_append(canvas->out, "<title>");
            markup_append_text(canvas->out, strings_get(layer->texts, i));
            g_string_append(canvas->out, "</title>");
        }
        g_string_append(canvas->out, "</circle>\n");
    }
}

/* A box between two corners, in pixels, that shows `value` on hover. */
static void draw_box(GString *out, double x1, double y1, double x2, double y2, double value)
{
    g_string_append_printf(out,
                           "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' opacity='.8'>"
                           "<title>%.7g</title></rect>\n",
                           fmin(x1, x2), fmin(y1, y2), fabs(x2 - x1), fabs(y2 - y1), value);
}

static void draw_histogram(const canvas_t *canvas, const layer_t *layer)
{
    for (const mark_t *bin = layer->marks; bin < layer->marks + layer->n; bin++)
        if (bin->y > 0)
            draw_box(canvas->out, pixel(&canvas->x, bin->low) + 0.5, pixel(&canvas->y, 0),
                     pixel(&canvas->x, bin->high) - 0.5, pixel(&canvas->y, bin->y), bin->y);
}

static void draw_bars(const canvas_t *canvas, const layer_t *layer)
{
    for (size_t i = 0; i < layer->n; i++) {
        const mark_t *bar = &layer->marks[i];
        double pitch = (canvas->y.from - canvas->y.to) / (double)layer->n;
        double y = canvas->y.to + pitch * (bar->y + 0.5), half = fmin(pitch * 0.36, 14);
        draw_box(canvas->out, pixel(&canvas->x, 0), y - half, pixel(&canvas->x, bar->x), y + half,
                 bar->x);
        draw_rule(canvas->out, pixel(&canvas->x, bar->low), y, pixel(&canvas->x, bar->high), y,
                  "#1c2530");
        g_autofree char *label = markup_shorten(strings_get(layer->texts, i), LABEL_LIMIT);
        draw_text(canvas->out, canvas->x.from - 8, y + 4, "text-anchor='end' fill='#4a5563'",
                  label);
    }
}

static double label_width(const char *text)
{
    return CHARACTER_WIDTH * (double)MIN(g_utf8_strlen(text, -1), LABEL_LIMIT + 1);
}

/* Returns the y below the legend, which starts at `top` and wraps. */
static double draw_legend(const canvas_t *canvas, double top)
{
    double x = canvas->x.from, bottom = top;
    for (size_t i = 0; i < canvas->plot->layers->len; i++) {
        const layer_t *layer = layer_at(canvas->plot, i);
        if (!layer->name)
            continue;
        double width = 28 + label_width(layer->name);
        if (bottom == top || x + width > canvas->plot->frame.width)
            x = canvas->x.from, bottom += LEGEND_ROW;
        g_string_append_printf(canvas->out, "<circle cx='%.1f' cy='%.1f' r='5' fill='%s'/>\n",
                               x + 5, bottom - 12, layer->color);
        g_autofree char *name = markup_shorten(layer->name, LABEL_LIMIT);
        draw_text(canvas->out, x + 15, bottom - 8, "", name);
        x += width;
    }
    return bottom;
}

static double left_margin(const plot_t *plot)
{
    const layer_t *bars = bars_of(plot);
    double widest = 30;
    for (size_t i = 0; bars && i < bars->n; i++)
        widest = fmax(widest, label_width(strings_get(bars->texts, i)));
    return widest + (plot->frame.y.label ? 34 : 20);
}

static void draw_plot(GString *out, const plot_t *plot)
{
    static void (*const draw[])(const canvas_t *, const layer_t *) = {
        [LAYER_LINE] = draw_line,
        [LAYER_SCATTER] = draw_scatter,
        [LAYER_HISTOGRAM] = draw_histogram,
        [LAYER_BARS] = draw_bars,
    };
    const plot_frame_t *frame = &plot->frame;
    canvas_t canvas = {
        .out = out,
        .plot = plot,
        .x = {INFINITY, -INFINITY, .from = left_margin(plot), .to = frame->width - 22.0},
        .y = {INFINITY, -INFINITY, .from = frame->height - (frame->x.label ? 44.0 : 26.0)},
    };
    if (frame->title)
        draw_text(out, canvas.x.from, 21, "font-size='14' font-weight='600' fill='#1c2530'",
                  frame->title);
    canvas.y.to = draw_legend(&canvas, frame->title ? 32 : 8) + 4;
    for (size_t i = 0; i < plot->layers->len; i++)
        cover_layer(&canvas, layer_at(plot, i));
    choose_ticks(&canvas.x, &frame->x, 70);
    choose_ticks(&canvas.y, &frame->y, 42);
    draw_axes(&canvas);
    for (size_t i = 0; i < plot->layers->len; i++) {
        const layer_t *layer = layer_at(plot, i);
        g_string_append_printf(out, "<g fill='%s'>\n", layer->color);
        draw[layer->kind](&canvas, layer);
        g_string_append(out, "</g>\n");
    }
}

char *plot_svg(const plot_t *self)
{
    return plot_svg_beside(self, NULL, 0);
}

char *plot_svg_beside(const plot_t *main, const plot_t *const *side, size_t n)
{
    g_autoptr(GString) body = g_string_new(NULL);
    draw_plot(body, main);
    unsigned side_width = 0, side_height = 0;
    for (size_t i = 0; i < n; i++) {
        g_string_append_printf(body, "<g transform='translate(%u %u)'>\n", main->frame.width,
                               side_height);
        draw_plot(body, side[i]);
        g_string_append(body, "</g>\n");
        side_width = MAX(side_width, side[i]->frame.width);
        side_height += side[i]->frame.height;
    }
    unsigned width = main->frame.width + side_width, height = MAX(main->frame.height, side_height);
    return g_strdup_printf("<svg xmlns='http://www.w3.org/2000/svg' width='%u' height='%u' "
                           "viewBox='0 0 %u %u' font-family='system-ui, sans-serif' "
                           "font-size='12' fill='#4a5563'>\n"
                           "<rect width='100%%' height='100%%' fill='#fff'/>\n%s</svg>\n",
                           width, height, width, height, body->str);
}
