/* A tournament's results as rows, as a sentence and as CSV. */
#include "sampler/formats/csv_row.h"
#include "sampler/formats/file.h"
#include "sampler/formats/json_figure.h"
#include "sampler/local/compare/tournament.h"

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

static json_t *curve_json(const step_t *curve, size_t n)
{
    json_t *steps = json_array();
    for (const step_t *step = curve; step < curve + n; step++) {
        json_t *row = json_pack("{s:I}", "labels", (json_int_t)step->labels);
        set_interval(row, "accuracy", step->accuracy);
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
    json_t *row = json_pack("{s:s}", "strategy", tournament_entrant(self, i)->name);
    set_interval(row, "area", standing->area);
    set_interval(row, "final", last->accuracy);
    set_number(row, "macro_f1", last->macro_f1.estimate);
    set_number(row, "rare_recall", standing->rare_recall);
    set_number(row, "rare_found", last->rare_found.estimate);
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
    json_object_set_new(row, "curve", curve_json(standing->curve, comparison->n_steps));
    return row;
}

json_t *tournament_rows(const tournament_t *self)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < self->entrants->len; i++)
        json_array_append_new(rows, standing_json(self, i));
    return rows;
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
        "%s is %.1f points of area %s %s, which %s chance (p = %.2g over %zu paired seeds)",
        tournament_entrant(self, best)->name, 100 * fabs(standing->gain.estimate),
        standing->gain.estimate < 0 ? "below" : "above",
        tournament_entrant(self, comparison->baseline)->name,
        standing->p_value < 0.05 ? "is unlikely to be" : "may be", standing->p_value,
        self->n_seeds);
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
    g_autoptr(GString) out = g_string_new("strategy,seed,round,labels,accuracy,macro_f1,"
                                          "rare_recall,confidence,variability,correctness\n");
    for (size_t t = 0; t < tournament_size(self); t++) {
        const trial_t *trial = self->trials[t];
        for (size_t round = 0, before = 0; round < trial->n_verdicts; round++) {
            size_t labels = protocol_labels(&self->protocol, round, self->ids->n);
            const verdict_t *verdict = &trial->verdicts[round];
            place_t batch =
                comparison_place(self->comparison, trial->picks + before, labels - before);
            double numbers[] = {
                (double)tournament_plan(self, t).seed,
                (double)round,
                (double)labels,
                verdict->accuracy,
                verdict->macro_f1,
                verdict->rare_recall,
                batch.confidence,
                batch.variability,
                batch.correctness,
            };
            append_numbers(out, tournament_entrant(self, t / self->n_seeds)->name, numbers,
                           G_N_ELEMENTS(numbers));
            before = labels;
        }
    }
    return file_write(path, out->str, out->len, err);
}
