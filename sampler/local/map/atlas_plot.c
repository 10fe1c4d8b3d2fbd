/* A map as a picture, and as a page. */
#include "cartography/base/rng.h"
#include "sampler/formats/file.h"
#include "sampler/formats/label.h"
#include "sampler/local/map/atlas.h"
#include "sampler/report/barren.h"
#include "sampler/report/markup.h"
#include "sampler/report/page.h"

enum {
    MAX_POINTS = 20000, /* browsers slow down beyond */
    HOVER_CHARACTERS = 240,
    LISTED_ERRORS = 100,
    SIDE_HEIGHT = 190,
};

static const char *const region_colors[N_REGIONS] = {"#0072b2", "#e69f00", "#a3123a"};

static char *hover_text(const atlas_t *self, size_t i)
{
    item_t item = items_get(self->items, i);
    g_autofree char *text = markup_shorten(item.text, HOVER_CHARACTERS);
    g_auto(GStrv) names = label_split(item.label);
    g_autofree char *label = g_strjoinv(", ", names);
    return g_strdup_printf("%s%s%s%s%s", item.id, *label ? ": " : "", label, *text ? "\n" : "",
                           text);
}

static void add_region(plot_t *plot, const atlas_t *self, region_t region, const uint32_t *shown,
                       size_t n)
{
    g_autofree double *x = g_new(double, n), *y = g_new(double, n);
    g_autoptr(GPtrArray) hovers = g_ptr_array_new_with_free_func(g_free);
    for (size_t k = 0; k < n; k++) {
        const map_point_t *point = &self->map->points[shown[k]];
        if (point->region != region)
            continue;
        x[hovers->len] = point->variability;
        y[hovers->len] = point->confidence;
        g_ptr_array_add(hovers, hover_text(self, shown[k]));
    }
    plot_scatter(plot, region_name(region), region_colors[region], x, y,
                 (const char *const *)hovers->pdata, hovers->len);
}

static plot_t *histogram(const data_map_t *map, axis_t axis, size_t offset, size_t bins)
{
    g_autofree double *values = g_new(double, map->n);
    for (size_t i = 0; i < map->n; i++)
        values[i] = G_STRUCT_MEMBER(float, &map->points[i], offset);
    plot_t *plot = plot_new((plot_frame_t){NULL, axis, {"items"}, 290, SIDE_HEIGHT});
    plot_histogram(plot, NULL, "#5b6b7c", values, map->n, bins);
    return plot;
}

static char *draw(const atlas_t *self)
{
    const data_map_t *map = self->map;
    size_t n = MIN(map->n, MAX_POINTS);
    g_autofree char *title =
        n < map->n ? g_strdup_printf("Data map: %zu of %zu items, at random", n, map->n)
                   : g_strdup_printf("Data map of %zu items", n);
    OWNED(plot) *plot = plot_new(
        (plot_frame_t){title, {"variability"}, {"confidence", 0, 1}, 720, 3 * SIDE_HEIGHT});
    rng_t rng = rng_seeded(0, "shown");
    g_autofree uint32_t *shown = rng_permutation(&rng, map->n);
    for (region_t region = 0; region < N_REGIONS; region++)
        add_region(plot, self, region, shown, n);
    OWNED(plot) *confidence =
        histogram(map, (axis_t){"confidence", 0, 1}, offsetof(map_point_t, confidence), 20);
    OWNED(plot) *variability =
        histogram(map, (axis_t){"variability"}, offsetof(map_point_t, variability), 20);
    /* Bins around the tenths, which are the values that ten epochs give. */
    OWNED(plot) *correctness = histogram(map, (axis_t){"correctness", -0.05, 1.05},
                                         offsetof(map_point_t, correctness), 11);
    return plot_svg_beside(plot, (const plot_t *[]){confidence, variability, correctness}, 3);
}

int atlas_write_plot(const atlas_t *self, const char *path, err_t *err)
{
    if (g_str_has_suffix(path, ".html"))
        return atlas_write_report(self, path, err);
    g_autofree char *svg = draw(self);
    return file_write(path, svg, strlen(svg), err);
}

static void add_paragraph(void *page, const char *text)
{
    page_paragraph(page, "%c%s.", g_ascii_toupper(*text), text + 1);
}

int atlas_write_report(const atlas_t *self, const char *path, err_t *err)
{
    OWNED(page) *page =
        page_new("Data map", "How each labeled item behaved while a model learned it");
    json_auto_t *counts = atlas_counts(self), *rows = json_array();
    page_facts(page, counts);
    g_autofree char *svg = draw(self);
    page_markup(page, svg);
    page_paragraph(page, "Confidence is the mean probability that the model gave an item's label, "
                         "variability its spread over the epochs, and correctness the share of "
                         "epochs that got it right. Point at an item to read it.");
    if (json_array_size(self->barren) > 0) {
        page_heading(page, "Where labeling is wasted");
        barren_note(self->barren, &(progress_t){.context = page, .note = add_paragraph});
    }

    size_t n;
    g_autofree uint32_t *errors = atlas_errors(self, &n);
    for (size_t k = 0; k < MIN(n, LISTED_ERRORS); k++)
        json_array_append_new(rows, atlas_row(self, errors[k]));
    if (n) {
        page_heading(page, "Likely label errors");
        page_paragraph(page, "The most doubtful %zu of %zu.", json_array_size(rows), n);
        page_table(page, "id label suggested doubt aum forgetting text", rows);
    }
    g_autofree char *html = page_html(page);
    return file_write(path, html, strlen(html), err);
}
