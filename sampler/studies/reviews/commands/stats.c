#include "cartography/stats/describe.h"
#include "sampler/console/table.h"
#include "sampler/formats/json_figure.h"
#include "sampler/studies/reviews/commands/commands.h"
#include "sampler/studies/reviews/corpus/statistics.h"
#include "sampler/studies/reviews/links/places.h"

#include <math.h>
#include <stdio.h>

enum {
    CURVE_POINTS = 101
};

static const param_t options[] = {
    {"report", PARAM_STRING, "OUT.html", "Also write an HTML page with the plots"},
    {0},
};

/* Table 1's rows, in its order. */
static const struct {
    const char *key, *shown;
    bool averaged; /* over the corpora, in the total; the others are summed */
} measures[] = {
    {"papers", "papers"},
    {"versions", "versions"},
    {"accepted", "accepted", true},
    {"reviews", "reviews"},
    {"reviews_per_paper", "per_paper", true},
    {"sentences_per_paper", "paper_sentences", true},
    {"sentences_per_review", "review_sentences", true},
    {"review_tokens", "review_tokens"},
};

typedef struct {
    json_t *corpora, *scores, *overlaps, *places; /* arrays of rows */
    plot_t *densities;
} survey_t;

static void set_spread(json_t *row, const char *key, const GArray *sample)
{
    g_autofree char *spread = g_strconcat(key, "_deviation", NULL);
    const double *values = (const double *)sample->data;
    json_object_set_new(row, key, json_figure(stats_mean(values, sample->len)));
    json_object_set_new(row, spread, json_figure(stats_deviation(values, sample->len)));
}

static json_t *corpus_row(const char *name, const corpus_statistics_t *of)
{
    json_t *row =
        json_pack("{s:s, s:s, s:I, s:I, s:I, s:o, s:I}", "table", "corpora", "corpus", name,
                  "papers", (json_int_t)of->papers, "versions", (json_int_t)of->versions, "reviews",
                  (json_int_t)of->reviews, "accepted",
                  json_figure(of->decided ? (double)of->accepted / (double)of->decided : NAN),
                  "review_tokens", (json_int_t)of->review_tokens);
    set_spread(row, "reviews_per_paper", of->reviews_per_paper);
    set_spread(row, "sentences_per_paper", of->sentences_per_paper);
    set_spread(row, "sentences_per_review", of->sentences_per_review);
    return row;
}

static json_t *total_row(const json_t *rows)
{
    json_t *total = json_pack("{s:s, s:s}", "table", "corpora", "corpus", "total");
    for (size_t m = 0; m < G_N_ELEMENTS(measures); m++) {
        double sum = 0, n = 0;
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *value = json_object_get(json_array_get(rows, i), measures[m].key);
            sum += json_number_value(value);
            n += json_is_number(value);
        }
        json_object_set_new(total, measures[m].key,
                            measures[m].averaged ? json_figure(sum / n)
                                                 : json_integer((json_int_t)sum));
    }
    return total;
}

/* A Gaussian kernel of Scott's width, reflected at both ends so that no mass leaves the scale. */
static void plot_density(plot_t *plot, const char *name, const GArray *scores)
{
    const double *values = (const double *)scores->data;
    double n = scores->len, x[CURVE_POINTS], y[CURVE_POINTS] = {0};
    double width = fmax(stats_deviation(values, scores->len) * pow(n, -0.2), 0.05);
    for (size_t p = 0; p < CURVE_POINTS; p++) {
        x[p] = (double)p / (CURVE_POINTS - 1);
        for (size_t i = 0; i < scores->len; i++) {
            const double images[] = {values[i], -values[i], 2 - values[i]};
            for (size_t k = 0; k < G_N_ELEMENTS(images); k++)
                y[p] +=
                    exp(-0.5 * pow((x[p] - images[k]) / width, 2)) / (n * width * sqrt(2 * G_PI));
        }
    }
    plot_line(plot, name, NULL, x, y, NULL, NULL, CURVE_POINTS);
}

static void add_scores(survey_t *self, const review_corpus_t *corpus, const GArray *scores)
{
    if (!scores->len)
        return;
    g_autofree double *sorted = stats_sorted((const double *)scores->data, scores->len);
    for (size_t i = 0, start = 0; i < scores->len; i++) {
        if (i + 1 < scores->len && sorted[i + 1] == sorted[i])
            continue;
        rating_scale_t scale = corpus->scale;
        json_array_append_new(
            self->scores,
            json_pack("{s:s, s:s, s:o, s:o, s:I, s:o}", "table", "scores", "corpus", corpus->name,
                      "score", json_figure(scale.low + sorted[i] * (scale.high - scale.low)),
                      "normalized", json_figure(sorted[i]), "reviews", (json_int_t)(i + 1 - start),
                      "share", json_figure((double)(i + 1 - start) / scores->len)));
        start = i + 1;
    }
    plot_density(self->densities, corpus->name, scores);
}

static void add_places(survey_t *self, const review_corpus_t *corpus)
{
    json_auto_t *rows = links_places(corpus);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_pack("{s:s, s:s}", "table", "linked", "corpus", corpus->name);
        json_object_update(row, json_array_get(rows, i));
        json_array_append_new(self->places, row);
    }
}

static void statistics_free(void *statistics)
{
    corpus_statistics_destroy(&(corpus_statistics_t *){statistics});
}

static void find(survey_t *self, const GPtrArray *corpora)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(statistics_free);
    for (size_t i = 0; i < corpora->len; i++) {
        const review_corpus_t *corpus = corpora->pdata[i];
        corpus_statistics_t *own = corpus_statistics_new(corpus);
        json_array_append_new(self->corpora, corpus_row(corpus->name, own));
        add_scores(self, corpus, own->scores);
        add_places(self, corpus);
        for (size_t j = 0; j < i; j++) {
            const corpus_statistics_t *other = all->pdata[j];
            double reviews = vocabulary_overlap(other->review_vocabulary, own->review_vocabulary);
            double abstracts =
                vocabulary_overlap(other->abstract_vocabulary, own->abstract_vocabulary);
            json_array_append_new(
                self->overlaps, json_pack("{s:s, s:s, s:s, s:o, s:o}", "table", "overlap", "corpus",
                                          ((review_corpus_t *)corpora->pdata[j])->name, "other",
                                          corpus->name, "in_reviews", json_figure(reviews),
                                          "in_abstracts", json_figure(abstracts)));
        }
        g_ptr_array_add(all, own);
    }
    if (corpora->len > 1)
        json_array_append_new(self->corpora, total_row(self->corpora));
}

static json_t *shown_cell(const json_t *row, const char *key)
{
    g_autofree char *spread_key = g_strconcat(key, "_deviation", NULL);
    json_t *value = json_object_get(row, key), *spread = json_object_get(row, spread_key);
    double number = json_number_value(value);
    int digits = number < 10 ? 2 : 1;
    if (!json_is_real(value))
        return json_incref(value);
    if (g_str_equal(key, "accepted"))
        return json_sprintf("%.0f%%", 100 * number);
    return json_is_number(spread)
               ? json_sprintf("%.*f ± %.*f", digits, number, digits, json_number_value(spread))
               : json_sprintf("%.*f", digits, number);
}

#define SHOWN_COLUMNS                                                                     \
    "corpus papers versions accepted reviews per_paper paper_sentences review_sentences " \
    "review_tokens"
#define SCORE_COLUMNS "corpus score normalized reviews share"
#define PLACE_COLUMNS "corpus by group paragraphs linked share"
#define OVERLAP_COLUMNS "corpus other in_reviews in_abstracts"

/* For people: each mean in one cell with its deviation. */
static json_t *shown_rows(const json_t *rows)
{
    json_t *shown = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        json_t *cells = json_pack("{s:O}", "corpus", json_object_get(row, "corpus"));
        for (size_t m = 0; m < G_N_ELEMENTS(measures); m++)
            json_object_set_new(cells, measures[m].shown, shown_cell(row, measures[m].key));
        json_array_append_new(shown, cells);
    }
    return shown;
}

static void plot_overlap(page_t *page, const json_t *overlaps, const char *key, const char *title)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    g_autofree double *values = g_new(double, json_array_size(overlaps));
    for (size_t i = 0; i < json_array_size(overlaps); i++) {
        const json_t *row = json_array_get(overlaps, i);
        if (!json_is_number(json_object_get(row, key)))
            continue;
        values[labels->len] = params_real(row, key);
        g_ptr_array_add(labels, g_strconcat(params_string(row, "corpus"), " and ",
                                            params_string(row, "other"), NULL));
    }
    OWNED(plot) *plot =
        plot_new((plot_frame_t){title, {"Jaccard index", 0, 1}, .height = 130 + 30 * labels->len});
    plot_bars(plot, NULL, (const char *const *)labels->pdata, values, NULL, NULL, labels->len);
    if (labels->len)
        page_plot(page, plot, NULL);
}

static bool in_same_plot(const json_t *a, const json_t *b)
{
    return json_equal(json_object_get(a, "corpus"), json_object_get(b, "corpus")) &&
           json_equal(json_object_get(a, "by"), json_object_get(b, "by"));
}

static void plot_places(page_t *page, const json_t *places)
{
    g_autofree const char **labels = g_new(const char *, json_array_size(places));
    g_autofree double *shares = g_new(double, json_array_size(places));
    for (unsigned i = 0, n = 0; i < json_array_size(places); i++) {
        const json_t *row = json_array_get(places, i);
        labels[n] = params_string(row, "group");
        shares[n++] = params_real(row, "share");
        if (in_same_plot(row, json_array_get(places, i + 1)))
            continue;
        g_autofree char *title =
            g_strconcat(params_string(row, "corpus"), ", by ", params_string(row, "by"), NULL);
        OWNED(plot) *plot = plot_new((plot_frame_t){
            title, {"paragraphs that are linked", .percent = true}, .height = 130 + 30 * n});
        plot_bars(plot, NULL, labels, shares, NULL, NULL, n);
        page_plot(page, plot, NULL);
        n = 0;
    }
}

static int write_report(const survey_t *self, const json_t *shown, const char *path, err_t *err)
{
    OWNED(page) *page = page_new("Peer-review corpora", "Sizes, scores and vocabulary");
    page_table(page, SHOWN_COLUMNS, shown);
    page_paragraph(page, "Means with their standard deviations: reviews per paper, sentences per "
                         "draft and sentences per review. A total averages the corpora's means.");
    if (json_array_size(self->scores)) {
        page_heading(page, "Overall scores");
        page_plot(page, self->densities, "Each scale runs from 0, its lowest score, to 1.");
        page_table(page, SCORE_COLUMNS, self->scores);
    }
    if (json_array_size(self->overlaps)) {
        page_heading(page, "Vocabulary overlap");
        page_paragraph(page,
                       "Of each corpus's commonest tenth of word stems, without function words.");
        plot_overlap(page, self->overlaps, "in_reviews", "In reviews");
        plot_overlap(page, self->overlaps, "in_abstracts", "In abstracts");
    }
    if (json_array_size(self->places)) {
        page_heading(page, "Linked paragraphs");
        page_paragraph(
            page, "Where the paragraphs lie that reviews quote or name, and how long they are.");
        plot_places(page, self->places);
        page_table(page, PLACE_COLUMNS, self->places);
    }
    return page_save(page, path, err);
}

static void print_next(const args_t *args, const char *columns, const json_t *rows)
{
    if (!json_array_size(rows))
        return;
    if (!args->json)
        putchar('\n');
    table_print(args->json, columns, rows);
}

static int run(const args_t *args, err_t *err)
{
    g_autoptr(GPtrArray) corpora = corpus_open_all(args, err);
    if (!corpora)
        return -1;
    json_auto_t *rows = json_array(), *scores = json_array(), *overlaps = json_array(),
                *places = json_array();
    OWNED(plot) *densities =
        plot_new((plot_frame_t){"Overall scores", {"normalized score", 0, 1}, {"density"}});
    survey_t survey = {.corpora = rows,
                       .scores = scores,
                       .overlaps = overlaps,
                       .places = places,
                       .densities = densities};
    find(&survey, corpora);
    json_auto_t *shown = shown_rows(rows);
    const char *path = params_string(args->options, "report");
    if (path && write_report(&survey, shown, path, err) < 0)
        return -1;
    table_print(args->json, SHOWN_COLUMNS, args->json ? rows : shown);
    print_next(args, SCORE_COLUMNS, scores);
    print_next(args, OVERLAP_COLUMNS, overlaps);
    print_next(args, PLACE_COLUMNS, places);
    return 0;
}

const command_t reviews_stats_command = {
    .name = "reviews stats",
    .operands = "CORPUS...",
    .summary = "Compare corpora by size, scores, vocabulary and linked paragraphs",
    .details = CORPUS_HELP,
    .example = "cartal reviews stats ARR-22 F1000 iclr.jsonl --report corpora.html",
    .options = {options, corpus_params},
    .run = run,
};
