#include "cartography/strategies/rare.h"

#include "cartography/learn/task.h"
#include "cartography/stats/describe.h"
#include "cartography/strategies/choose.h"

#include <math.h>

/* Writes the share of a batch that each class is owed, and returns their sum. */
static double find_debts(const field_t *field, double *debts)
{
    const targets_t *targets = field->selection->labeled->targets;
    double total = 0, seen = 0, sum = 0;
    for (size_t i = 0; i < targets->n; i++) {
        double weight =
            field->survey ? 1 - field->survey->is_guessed[field->survey->answered.homes[i]] : 1;
        for (uint32_t c = 0; c < targets->width; c++)
            debts[c] += weight * targets_value(targets, i, c);
    }
    for (uint32_t c = 0; c < targets->width; c++) {
        total += debts[c];
        seen += debts[c] > 0;
    }
    for (uint32_t c = 0; c < targets->width; c++) {
        double count = debts[c] + 1;
        debts[c] = debts[c] > 0 ? 1.5 * fmax(0, 0.8 / seen - count / total) : 0;
        sum += debts[c];
    }
    return sum;
}

size_t rare_hunt(const field_t *field, size_t count, rng_t *rng, uint32_t *positions)
{
    const fit_t *fit = field->selection->fit;
    uint32_t width = fit->model->width;
    if (!task_type(fit->task)->has_classes)
        return 0;
    g_autofree double *debts = g_new0(double, width), *gaps = g_new(double, field->n);
    double owed = find_debts(field, debts), due = rng_uniform(rng);
    double scale = (double)count * fmin(1, 0.6 / owed);
    size_t n = 0, dealt = 0;
    for (uint32_t c = 0; c < width && owed > 0; c++) {
        due += debts[c] * scale;
        size_t wanted = (size_t)due - dealt;
        dealt += wanted;
        if (wanted == 0)
            continue;
        for (size_t i = 0; i < field->n; i++) {
            double lead = choose_lead(fit, field->outputs + i * width, c);
            bool bad = field_shuns(field, i) ||
                       (field->survey && survey_fertility(field->survey, field->homes[i]) < 0.5);
            gaps[i] = bad ? INFINITY : fabs(lead);
        }
        g_autofree uint32_t *order = stats_order(gaps, field->n);
        for (size_t k = 0; k < MIN(wanted, field->n) && n < count && gaps[order[k]] < 100; k++)
            positions[n++] = order[k];
    }
    return n;
}
