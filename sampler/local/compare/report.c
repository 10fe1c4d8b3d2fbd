/* A tournament as one HTML page, and its main plot alone. */
#include "sampler/formats/file.h"
#include "sampler/local/compare/tournament.h"
#include "sampler/report/page.h"

#include <math.h>

static const char *color_of(const tournament_t *tournament, size_t entrant)
{
    size_t baseline = tournament->comparison->baseline;
    return entrant == baseline ? "#8a939e" : plot_color(entrant - (entrant > baseline));
}

typedef struct {
    const char *title;
    size_t offset; /* of an interval_t in step_t, or of a double where there is no band */
    bool band;
    const char *caption;
} curve_t;

static plot_t *draw_curves(const tournament_t *tournament, curve_t curve)
{
    bool is_share = curve.band && tournament->testbed->classes->n > 0;
    bool has_skips = !isnan(tournament->comparison->standings[0].wasted);
    plot_t *plot = plot_new((plot_frame_t){.title = curve.title,
                                           .x = {has_skips ? "answers" : "labels"},
                                           .y = {.percent = is_share},
                                           .width = 520,
                                           .height = 370});
    size_t first = curve.band ? 0 : 1; /* the initial labels are nobody's batch */
    size_t n = tournament->comparison->n_steps - first;
    g_autofree double *x = g_new(double, 4 * n);
    double *y = x + n, *low = y + n, *high = low + n;
    for (size_t i = 0; i < tournament->entrants->len; i++) {
        for (size_t r = 0; r < n; r++) {
            const step_t *step = &tournament->comparison->standings[i].curve[first + r];
            interval_t value = {NAN, NAN, NAN};
            memcpy(&value, (const char *)step + curve.offset,
                   curve.band ? sizeof value : sizeof value.estimate);
            x[r] = (double)step->labels;
            y[r] = value.estimate;
            low[r] = is_share && value.low < 0 ? 0 : value.low;
            high[r] = value.high > 1 ? 1 : value.high;
        }
        plot_line(plot, tournament_entrant(tournament, i)->name, color_of(tournament, i), x, y, low,
                  high, n);
    }
    return plot;
}

static void add_curves(page_t *page, const tournament_t *tournament, curve_t curve)
{
    OWNED(plot) *plot = draw_curves(tournament, curve);
    page_plot(page, plot, curve.caption);
}

static curve_t curve_of(const tournament_t *tournament, measure_t metric)
{
    static const char *const headlines[] = {[TASK_CLASSIFY] = "Accuracy",
                                            [TASK_MULTILABEL] = "Micro-F1",
                                            [TASK_REGRESS] = "Correlation"};
    const char *bands = "Bands are 95% intervals over seeds.";
    if (metric == MEASURE_HEADLINE)
        return (curve_t){headlines[tournament->testbed->train.targets->task],
                         offsetof(step_t, headline), true, bands};
    if (metric == MEASURE_MACRO_F1)
        return (curve_t){"Macro-F1", offsetof(step_t, macro_f1), true, bands};
    return (curve_t){"Rare items found", offsetof(step_t, rare_found), true,
                     "The share of the rare classes' items that is labeled."};
}

int tournament_write_plot(const tournament_t *self, const char *path, err_t *err)
{
    OWNED(plot) *plot = draw_curves(self, curve_of(self, self->comparison->metric));
    g_autofree char *svg = plot_svg(plot);
    return file_write(path, svg, strlen(svg), err);
}

static void add_gains(page_t *page, const tournament_t *tournament)
{
    const comparison_t *comparison = tournament->comparison;
    const char *names[TOURNAMENT_MAX_ENTRANTS];
    double gain[TOURNAMENT_MAX_ENTRANTS], low[TOURNAMENT_MAX_ENTRANTS],
        high[TOURNAMENT_MAX_ENTRANTS];
    for (size_t i = 0; i < comparison->n_strategies; i++) {
        interval_t interval = comparison->standings[i].gain;
        names[i] = tournament_entrant(tournament, i)->name;
        gain[i] = 100 * interval.estimate;
        low[i] = 100 * interval.low;
        high[i] = 100 * interval.high;
    }
    g_autofree char *title = g_strconcat("Area gained over ", names[comparison->baseline], NULL);
    OWNED(plot) *plot = plot_new((plot_frame_t){title, {"points"}, .width = 520, .height = 370});
    plot_bars(plot, NULL, names, gain, low, high, comparison->n_strategies);
    page_plot(page, plot, "Whiskers are 95% intervals of the difference, uncorrected.");
}

static void add_overlaps(page_t *page, const tournament_t *tournament, const json_t *rows)
{
    g_autoptr(GString) columns = g_string_new("picks_of");
    json_auto_t *table = json_array();
    for (size_t i = 0; i < tournament->entrants->len; i++) {
        const char *name = tournament_entrant(tournament, i)->name;
        g_autofree char *key = g_strdelimit(g_strdup(name), " ", '_');
        g_string_append_printf(columns, " %s", key);
        json_array_append_new(table, json_pack("{s:s}", "picks_of", name));
    }
    g_auto(GStrv) keys = g_strsplit(columns->str, " ", -1);
    for (size_t i = 0; i < tournament->entrants->len; i++) {
        json_t *overlap = json_object_get(json_array_get(rows, i), "overlap");
        for (size_t k = 0; k < tournament->entrants->len; k++)
            json_object_set(json_array_get(table, i), keys[k + 1],
                            json_object_get(overlap, tournament_entrant(tournament, k)->name));
    }
    page_paragraph(page, "The share of each strategy's picks that another made too.");
    page_table(page, columns->str, table);
}

static page_t *open_page(const tournament_t *tournament)
{
    const json_t *options = tournament->options;
    const testbed_t *testbed = tournament->testbed;
    g_autofree char *train = g_filename_display_name(params_string(options, "train"));
    g_autofree char *subtitle = g_strdup_printf(
        "Simulated annotation of %s, judged by %s on %s, with %g%% of labels wrong", train,
        testbed->names ? "a model that starts from the class names" : tournament->protocol.judge,
        !testbed->train.vectors          ? "sparse features"
        : testbed->sparse == SPARSE_NONE ? "dense features"
                                         : "dense and sparse features",
        100 * tournament->protocol.noise);
    page_t *page = page_new("Strategy comparison", subtitle);
    json_auto_t *facts = json_pack(
        "{s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "pool", (json_int_t)testbed->pool->n, "test items",
        (json_int_t)testbed->test.texts->n, "classes", (json_int_t)testbed->classes->n,
        "initial labels", (json_int_t)tournament->protocol.initial, "batch",
        (json_int_t)tournament->protocol.batch, "rounds", (json_int_t)tournament->protocol.rounds,
        "seeds", (json_int_t)tournament->n_seeds);
    size_t off_topic = testbed->pool->n - testbed->train.targets->n;
    if (off_topic)
        json_object_set_new(facts, "off topic", json_integer((json_int_t)off_topic));
    if (testbed->classes->n == 0)
        json_object_del(facts, "classes");
    page_facts(page, facts);
    g_autofree char *verdict = tournament_verdict(tournament);
    page_callout(page, "%s.", verdict);
    return page;
}

static void explain_table(page_t *page, const tournament_t *tournament)
{
    measure_t metric = tournament->comparison->metric;
    const char *name = measure_name(metric, tournament->testbed->train.targets->task);
    if (metric == MEASURE_READING_SAVED)
        page_paragraph(page,
                       "Read counts the items up to a recall of %g%%, and area is the share of the "
                       "pool that this saves over reading in random order.",
                       100 * tournament->protocol.recall);
    else
        page_paragraph(page,
                       "Area is the mean of %s over the learning curve. Labels saved counts how "
                       "much sooner a strategy reaches the baseline's final value.",
                       name);
    page_paragraph(page, "Gain is the area less the baseline's. p is a t-test over seeds with "
                         "Holm's correction. An Almost Stochastic Order (aso) under 0.2 means "
                         "better.");
    for (size_t i = 0; i < tournament->entrants->len; i++)
        if (!tournament->comparison->standings[i].paired)
            page_paragraph(page,
                           "%s starts from other labels than the baseline, so its test is Welch's.",
                           tournament_entrant(tournament, i)->name);
}

/* The metric's own comes first. */
static void add_learning_curves(page_t *page, const tournament_t *tournament)
{
    const step_t *step = tournament->comparison->standings[0].curve;
    measure_t own = MIN(tournament->comparison->metric, MEASURE_RARE_FOUND);
    page_heading(page, "Learning curves");
    add_curves(page, tournament, curve_of(tournament, own));
    if (tournament->entrants->len > 1)
        add_gains(page, tournament);
    const interval_t starts[] = {step->headline, step->macro_f1, step->rare_found};
    for (measure_t metric = MEASURE_HEADLINE; metric <= MEASURE_RARE_FOUND; metric++)
        if (metric != own && !isnan(starts[metric].estimate))
            add_curves(page, tournament, curve_of(tournament, metric));
}

int tournament_write_report(const tournament_t *self, const char *path, err_t *err)
{
    OWNED(page) *page = open_page(self);
    json_auto_t *rows = tournament_rows(self);
    g_autofree char *columns = tournament_columns(self);
    page_table(page, columns, rows);
    explain_table(page, self);
    add_learning_curves(page, self);

    page_heading(page, "What the strategies pick");
    page_paragraph(page, "Each batch's mean place on the data map of the whole pool.");
    add_curves(page, self, (curve_t){"Confidence", offsetof(step_t, batch.confidence)});
    add_curves(page, self, (curve_t){"Variability", offsetof(step_t, batch.variability)});
    add_curves(page, self, (curve_t){"Correctness", offsetof(step_t, batch.correctness)});
    add_overlaps(page, self, rows);

    g_autofree char *html = page_html(page);
    return file_write(path, html, strlen(html), err);
}
