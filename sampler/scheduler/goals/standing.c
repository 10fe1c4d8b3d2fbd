#include "sampler/scheduler/goals/standing.h"

#include "cartography/stats/describe.h"
#include "sampler/formats/json_figure.h"
#include "sampler/scheduler/goals/answers.h"
#include "sampler/scheduler/goals/understudy.h"

enum {
    NEXT_PICKS = 25,
    CURVE_LEAST_STEP = 10,
    CURVE_STEP_PERCENT = 5,
};

static size_t rows_of(const pool_census_t *census, uint32_t group)
{
    return group < census->n_rows ? census->copies[group] : 0;
}

size_t standing_found(const pool_census_t *census, const labels_t *labels, const char *target,
                      GBytes *only)
{
    size_t found = 0;
    for (size_t i = 0; i < labels->n; i++)
        if ((!only || row_bits_get(only, labels->groups[i])) &&
            answer_has(strings_get(labels->labels, i), target))
            found += rows_of(census, labels->groups[i]);
    return found;
}

standing_t standing_count(const pool_census_t *census, const labels_t *labels, const char *target)
{
    standing_t self = {.rows = census->n_items,
                       .found = target ? standing_found(census, labels, target, NULL) : 0};
    for (uint32_t group = 0; group < census->n_rows; group++) {
        if (!census->copies[group] || answer_of(labels, group))
            continue;
        self.open_rows += census->copies[group];
        self.open_texts++;
    }
    self.answers = census->n_groups - self.open_texts;
    return self;
}

int standing_add_errors(standing_t *self, const project_model_t *model, const fitting_t *fitting,
                        err_t *err)
{
    /* Where only the sample is embedded, most picks come from it. What is left of it is then easier
     * than the pool. */
    OWNED(understudy) *understudy = NULL;
    if (understudy_new(model, fitting->view, &understudy, err) < 0)
        return -1;
    soundings_t sample = {model->confidence ? model->sample->n : 0, model->sample->groups,
                          model->confidence};
    if (understudy)
        sample = understudy_soundings(understudy);
    g_autofree double *confidence = g_new(double, sample.n + 1);
    size_t n = 0;
    for (size_t i = 0; i < sample.n; i++)
        if (!answer_of(fitting->labels, sample.groups[i]))
            confidence[n++] = sample.confidence[i];
    self->error = self->picked_error = 1;
    g_autofree uint32_t *least_sure = stats_order(confidence, n);
    for (size_t k = 0; k < n; k++) {
        self->error -= confidence[k] / (double)n;
        if (k < NEXT_PICKS)
            self->picked_error -= confidence[least_sure[k]] / (double)MIN(n, NEXT_PICKS);
    }
    self->error = MAX(self->error, 0);
    self->picked_error = MAX(self->picked_error, self->error);
    return 0;
}

void standing_add_trend(standing_t *self, const json_t *curve)
{
    double since = 0.75 * (double)self->answers;
    double answers = 0, found = 0, next_answers = (double)self->answers,
           next_found = (double)self->found;
    for (size_t i = json_array_size(curve); i-- > 0 && answers == 0;) {
        const json_t *point = json_array_get(curve, i);
        if (!json_object_get(point, "found"))
            continue;
        bool is_later = params_real(point, "answers") > since;
        *(is_later ? &next_answers : &answers) = params_real(point, "answers");
        *(is_later ? &next_found : &found) = params_real(point, "found");
    }
    if (next_answers > answers)
        found += (next_found - found) * (since - answers) / (next_answers - answers);
    self->found_lately = (size_t)MAX((double)self->found - found + 0.5, 0);
}

void curve_extend(json_t *curve, const standing_t *standing, double estimate, bool with_found)
{
    size_t n = json_array_size(curve);
    int64_t last = params_int(json_array_get(curve, n - 1), "answers");
    int64_t before = params_int(json_array_get(curve, n - 2), "answers");
    bool is_near =
        n >= 2 && last - before < MAX(CURVE_LEAST_STEP, before * CURVE_STEP_PERCENT / 100);
    if (n > 0 && (is_near || last == (int64_t)standing->answers))
        json_array_remove(curve, n - 1);
    json_array_append_new(curve,
                          json_pack("{s:I, s:o, s:o*}", "answers", (json_int_t)standing->answers,
                                    "estimate", json_figure(estimate), "found",
                                    with_found ? json_integer((json_int_t)standing->found) : NULL));
}

json_t *standing_to_json(const standing_t *self)
{
    return json_pack("{sI sI sI sI sI sI sI sf sf sf}", "rows", (json_int_t)self->rows, "open_rows",
                     (json_int_t)self->open_rows, "open_texts", (json_int_t)self->open_texts,
                     "answers", (json_int_t)self->answers, "attempts", (json_int_t)self->attempts,
                     "found", (json_int_t)self->found, "found_lately",
                     (json_int_t)self->found_lately, "optimism", self->optimism, "error",
                     self->error, "picked_error", self->picked_error);
}

standing_t standing_from_json(const json_t *values)
{
    return (standing_t){
        .rows = (size_t)params_int(values, "rows"),
        .open_rows = (size_t)params_int(values, "open_rows"),
        .open_texts = (size_t)params_int(values, "open_texts"),
        .answers = (size_t)params_int(values, "answers"),
        .attempts = (uint32_t)params_int(values, "attempts"),
        .found = (size_t)params_int(values, "found"),
        .found_lately = (size_t)params_int(values, "found_lately"),
        .optimism = params_real(values, "optimism"),
        .error = params_real(values, "error"),
        .picked_error = params_real(values, "picked_error"),
    };
}
