#include "cartography/stats/describe.h"
#include "sampler/report/markup.h"
#include "sampler/report/page.h"
#include "sampler/studies/scaling/results.h"

#include <math.h>

/* The bins of Verma, Roychowdhury and Ghosal (2022). Each includes its upper edge. */
static const double bin_edges[] = {-1, -0.6, -0.4, -0.2, 0, 0.2, 0.4, 0.5, 1};

enum {
    N_BINS = G_N_ELEMENTS(bin_edges) - 1,
    SAMPLES = 4,
};

static json_t *real_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static void add_distribution(page_t *page, const double *values, size_t count, bool flip)
{
    double n = (double)count, skewness = stats_skewness(values, count);
    double error = sqrt(6 * n * (n - 1) / ((n - 2) * (n + 1) * (n + 3))), t = skewness / error;
    page_heading(page, "Distribution");
    json_auto_t *facts =
        json_pack("{s:o, s:o, s:o, s:o}", "standard deviation",
                  real_or_null(stats_deviation(values, count)), "skewness", real_or_null(skewness),
                  "standard error of skewness", real_or_null(error), "t", real_or_null(t));
    page_facts(page, facts);
    OWNED(plot) *plot = plot_new((plot_frame_t){
        .x = {flip ? "score (-1 is always best)" : "score (+1 is always best)", -1, 1},
        .y = {"items"}});
    plot_histogram(plot, NULL, NULL, values, count, 20);
    page_plot(page, plot,
              !(fabs(t) > 2) ? "No clear skew: t is within 2 of zero."
              : t < 0        ? "The longer tail is on the left."
                             : "The longer tail is on the right.");
}

static size_t bin_of(double score)
{
    size_t bin = 0;
    while (bin + 1 < N_BINS && score > bin_edges[bin + 1])
        bin++;
    return bin;
}

/* Evenly spaced rows of scores[first] to scores[first + n - 1]. */
static void add_samples(json_t *rows, size_t bin, const json_t *scores, size_t first, size_t n)
{
    g_autofree char *name =
        g_strdup_printf("%zu: %g to %g", bin + 1, bin_edges[bin], bin_edges[bin + 1]);
    json_array_append_new(rows, json_pack("{s:s, s:I}", "bin", name, "items", (json_int_t)n));
    size_t shown = MIN(n, SAMPLES);
    for (size_t i = 0; i < shown; i++) {
        const json_t *sample =
            json_array_get(scores, first + n - 1 - (2 * i + 1) * n / (2 * shown));
        const json_t *text =
            json_object_get(sample, json_object_get(sample, "text") ? "text" : "item");
        g_autofree char *shortened = markup_shorten(json_string_value(text), 400);
        if (i > 0)
            json_array_append_new(rows, json_pack("{s:s, s:s}", "bin", "", "items", ""));
        json_t *row = json_array_get(rows, json_array_size(rows) - 1);
        json_object_set(row, "score", json_object_get(sample, "score"));
        json_object_set_new(row, "sample", json_string(shortened));
    }
}

static void add_bins(page_t *page, const json_t *scores, const double *values)
{
    json_auto_t *rows = json_array();
    size_t end = json_array_size(scores);
    for (size_t bin = 0; bin < N_BINS; bin++) {
        size_t first = end;
        while (first > 0 && bin_of(values[first - 1]) == bin)
            first--;
        add_samples(rows, bin, scores, first, end - first);
        end = first;
    }
    page_heading(page, "Along the scale");
    page_table(page, "bin items score sample", rows);
}

static void add_annotators(page_t *page, const study_t *study)
{
    json_auto_t *annotators = results_annotators(study);
    page_heading(page, "Annotators");
    if (!json_array_size(annotators)) {
        page_paragraph(page, "The judgments name no annotators.");
        return;
    }
    page_paragraph(page,
                   "Agreement is the share of the others' picks on the same tuples that match this "
                   "annotator's. Picking at random gives %.2f.",
                   1.0 / study_judgments(study).all->size);
    page_table(page, "annotator judgments agreement", annotators);
}

char *results_report(const study_t *study, const results_options_t *options, const json_t *scores,
                     const char *title)
{
    g_autofree char *subtitle = g_strdup_printf("Best-worst scaling, scored by %s",
                                                options->method ? options->method : "counts");
    OWNED(page) *page = page_new(title, subtitle);
    json_auto_t *reliability = results_reliability(study, options);
    json_auto_t *facts =
        json_pack("{s:I, s:O, s:O, s:O, s:O}", "items", (json_int_t)json_array_size(scores),
                  "tuples", json_object_get(reliability, "tuples"), "judgments",
                  json_object_get(reliability, "judgments"), "split-half Pearson",
                  json_object_get(reliability, "pearson"), "split-half Spearman",
                  json_object_get(reliability, "spearman"));
    page_facts(page, facts);

    g_autofree double *values = results_values(scores);
    add_distribution(page, values, json_array_size(scores), options->flip);
    add_bins(page, scores, values);
    add_annotators(page, study);
    return page_html(page);
}
