/* A tournament's results as rows, as a sentence, as a table to paste and as CSV. */
#include "sampler/formats/csv_row.h"
#include "sampler/formats/file.h"
#include "sampler/formats/json_figure.h"
#include "sampler/local/compare/tournament.h"
#include "sampler/report/typeset.h"

#include <math.h>

static void set_number(json_t *row, const char *key, double value)
{
    json_object_set_new(row, key, json_figure(value));
}

static void set_interval(json_t *row, const char *key, interval_t interval)
{
    g_autofree char *low = g_strconcat(key, "_low", NULL), *high = g_strconcat(key, "_high", NULL);
    set_number(row, key, interval.estimate);
    set_number(row, low, interval.low);
    set_number(row, high, interval.high);
}

/* "accuracy", "micro_f1" or "correlation". Caller frees. */
static char *headline_key(const tournament_t *self)
{
    const char *name = measure_name(MEASURE_HEADLINE, self->testbed->train.targets->task);
    return g_strdelimit(g_strdup(name), "-", '_');
}

static json_t *curve_json(const step_t *curve, size_t n, const char *headline)
{
    json_t *steps = json_array();
    for (const step_t *step = curve; step < curve + n; step++) {
        json_t *row = json_pack("{s:I}", "labels", (json_int_t)step->labels);
        set_interval(row, headline, step->headline);
        set_number(row, "macro_f1", step->macro_f1.estimate);
        set_number(row, "rare_found", step->rare_found.estimate);
        set_number(row, "confidence", step->batch.confidence);
        set_number(row, "variability", step->batch.variability);
        set_number(row, "correctness", step->batch.correctness);
        json_array_append_new(steps, row);
    }
    return steps;
}

static json_t *standing_json(const tournament_t *self, size_t i)
{
    const comparison_t *comparison = self->comparison;
    const standing_t *standing = &comparison->standings[i];
    const step_t *last = &standing->curve[comparison->n_steps - 1];
    g_autofree char *headline = headline_key(self);
    json_t *row = json_pack("{s:s, s:s}", "strategy", tournament_entrant(self, i)->name, "metric",
                            measure_name(comparison->metric, self->testbed->train.targets->task));
    set_interval(row, "area", standing->area);
    set_interval(row, "final", last->measure);
    set_number(row, headline, last->headline.estimate);
    set_number(row, "macro_f1", last->macro_f1.estimate);
    set_number(row, "rare_recall", standing->rare_recall);
    set_number(row, "rare_found", last->rare_found.estimate);
    set_number(row, "wasted", standing->wasted);
    set_interval(row, "read", standing->read);
    json_object_set_new(row, "paired", json_boolean(standing->paired));
    json_object_set_new(row, "baseline",
                        json_string(tournament_entrant(self, comparison->baseline)->name));
    set_interval(row, "gain", standing->gain);
    set_number(row, "p", standing->p_value);
    set_number(row, "aso", standing->aso);
    json_object_set_new(row, "labels_saved",
                        isnan(standing->labels_saved)
                            ? json_null()
                            : json_integer(llround(standing->labels_saved)));
    json_t *areas = json_array(), *overlap = json_object();
    for (size_t s = 0; s < self->n_seeds; s++)
        json_array_append_new(areas, json_figure(standing->areas[s]));
    for (size_t other = 0; other < self->entrants->len; other++)
        set_number(overlap, tournament_entrant(self, other)->name, standing->overlaps[other]);
    json_object_set_new(row, "areas", areas);
    json_object_set_new(row, "overlap", overlap);
    json_object_set_new(row, "curve", curve_json(standing->curve, comparison->n_steps, headline));
    return row;
}

json_t *tournament_rows(const tournament_t *self)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < self->entrants->len; i++)
        json_array_append_new(rows, standing_json(self, i));
    return rows;
}

char *tournament_columns(const tournament_t *self)
{
    const comparison_t *comparison = self->comparison;
    const standing_t *any = &comparison->standings[0];
    GString *columns = g_string_new("strategy area");
    g_autofree char *headline = headline_key(self);
    if (comparison->metric == MEASURE_READING_SAVED) {
        g_string_append(columns, " read");
    } else {
        g_string_append(columns, " final");
        if (comparison->metric != MEASURE_HEADLINE)
            g_string_append_printf(columns, " %s", headline);
        if (comparison->metric != MEASURE_MACRO_F1 && !isnan(any->curve->macro_f1.estimate))
            g_string_append(columns, " macro_f1");
        if (!isnan(any->curve->rare_found.estimate))
            g_string_append(columns, " rare_recall rare_found");
    }
    if (!isnan(any->wasted))
        g_string_append(columns, " wasted");
    if (comparison->n_strategies > 1)
        g_string_append(columns, " gain p aso labels_saved");
    return g_string_free(columns, FALSE);
}

char *tournament_verdict(const tournament_t *self)
{
    const comparison_t *comparison = self->comparison;
    if (comparison->n_strategies < 2 || self->n_seeds < 2)
        return g_strdup("a test of the difference needs two strategies and two seeds");
    size_t best = comparison->baseline == 0 ? 1 : 0;
    for (size_t i = 0; i < comparison->n_strategies; i++)
        if (comparison->standings[i].gain.estimate > comparison->standings[best].gain.estimate)
            best = i;
    const standing_t *standing = &comparison->standings[best];
    return g_strdup_printf(
        "%s is %.1f points of area %s %s, which %s chance (p = %.2g over %zu %s)",
        tournament_entrant(self, best)->name, 100 * fabs(standing->gain.estimate),
        standing->gain.estimate < 0 ? "below" : "above",
        tournament_entrant(self, comparison->baseline)->name,
        standing->p_value < 0.05 ? "is unlikely to be" : "may be", standing->p_value, self->n_seeds,
        standing->paired ? "paired seeds" : "independent runs each");
}

static bool has_extension(const char *path, const char *extension)
{
    const char *own = strrchr(path, '.');
    return own && g_ascii_strcasecmp(own, extension) == 0;
}

int tournament_check_table(const char *path, err_t *err)
{
    if (has_extension(path, ".tex") || has_extension(path, ".md"))
        return 0;
    return err_set(err, ERR_USAGE, "--table writes LaTeX or Markdown: name a .tex or a .md file");
}

int tournament_write_table(const tournament_t *self, const char *path, err_t *err)
{
    json_auto_t *rows = tournament_rows(self);
    g_autofree char *columns = tournament_columns(self);
    g_autofree char *table = has_extension(path, ".tex") ? typeset_latex(columns, rows)
                                                         : typeset_markdown(columns, rows);
    return file_write(path, table, strlen(table), err);
}

static void append_numbers(GString *out, const char *name, const double *numbers, size_t n)
{
    g_auto(GStrv) cells = g_new0(char *, n + 2);
    cells[0] = g_strdup(name);
    for (size_t i = 0; i < n; i++)
        cells[i + 1] = isnan(numbers[i]) ? g_strdup("") : g_strdup_printf("%.10g", numbers[i]);
    csv_row_append(out, (const char *const *)cells, n + 1, ',');
}

int tournament_write_curves(const tournament_t *self, const char *path, err_t *err)
{
    g_autofree char *headline = headline_key(self);
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out,
                    "strategy,seed,round,labels,%s,macro_f1,rare_recall,confidence,"
                    "variability,correctness,rare_found\n",
                    headline);
    size_t n_rare;
    g_autofree bool *rare =
        testbed_rare_rows(self->testbed, params_string(self->options, "target"), &n_rare);
    for (size_t t = 0; t < tournament_size(self); t++) {
        const trial_t *trial = self->trials[t];
        for (size_t round = 0, before = 0, found = 0; round < trial->n_verdicts; round++) {
            size_t labels = protocol_labels(&self->protocol, round, self->ids->n);
            const verdict_t *verdict = &trial->verdicts[round];
            place_t batch =
                comparison_place(self->comparison, trial->picks + before, labels - before);
            for (size_t i = before; i < labels; i++)
                found += rare[trial->picks[i]];
            double numbers[] = {
                (double)tournament_plan(self, t).seed,
                (double)round,
                (double)labels,
                verdict->headline,
                verdict->macro_f1,
                verdict->rare_recall,
                batch.confidence,
                batch.variability,
                batch.correctness,
                n_rare ? (double)found / (double)n_rare : NAN,
            };
            append_numbers(out, tournament_entrant(self, t / self->n_seeds)->name, numbers,
                           G_N_ELEMENTS(numbers));
            before = labels;
        }
    }
    return file_write(path, out->str, out->len, err);
}
