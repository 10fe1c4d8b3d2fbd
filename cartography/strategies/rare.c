#include "cartography/strategies/rare.h"

#include "cartography/learn/task.h"
#include "cartography/stats/describe.h"
#include "cartography/strategies/choose.h"

#include <math.h>

/* A class is rare below this much of an even share of the labels. It is owed `urgency` times what
 * it lacks of that, as a share of the batch. */
static const double nearly_even = 0.9, urgency = 3.5;
/* The lead in logits that is sought: just inside the border, where many texts are members and the
 * model still has something to learn. */
static const double sought_lead = 0.5;
/* Guesses give every class its even share, so a rare class seems to live among off-topic texts.
 * But the true home of a very rare class looks the same until it is learned, so a class that is
 * owed nearly the whole batch is sought in suspected districts too. */
static const double least_fertility = 0.7, pressing_debt = 0.8;

/* Of the labels, without those that are probably guesses. */
static void count_classes(const field_t *field, double *counts)
{
    const targets_t *targets = field->selection->labeled->targets;
    const survey_t *survey = field->survey;
    for (size_t i = 0; i < targets->n; i++) {
        double weight = survey ? 1 - survey->is_guessed[survey->answered.homes[i]] : 1;
        for (uint32_t c = 0; c < targets->width; c++)
            counts[c] += weight * targets_value(targets, i, c);
    }
}

/* The share of a batch that each class is owed. One of two classes may get all of it. The more
 * classes there are, the more other borders need labels too. Caller frees. */
static double *find_debts(const field_t *field)
{
    uint32_t width = field->selection->labeled->targets->width;
    g_autofree double *counts = g_new0(double, width);
    count_classes(field, counts);
    double total = 0, seen = 0, owed = 0, *debts = g_new0(double, width);
    for (uint32_t c = 0; c < width; c++) {
        total += counts[c];
        seen += counts[c] > 0;
    }
    for (uint32_t c = 0; c < width; c++) {
        if (counts[c] > 0)
            debts[c] = urgency * fmax(0, nearly_even / seen - (counts[c] + 1) / total);
        owed += debts[c];
    }
    double most = pow(2 / fmax(2, seen), 2);
    for (uint32_t c = 0; owed > most && c < width; c++)
        debts[c] *= most / owed;
    return debts;
}

static bool is_open(const field_t *field, size_t i, double debt)
{
    if (field_shuns(field, i))
        return false;
    return !field->survey || debt >= pressing_debt ||
           survey_fertility(field->survey, field->homes[i]) >= least_fertility;
}

/* Writes up to `wanted` positions, and returns how many. */
static size_t hunt_class(const field_t *field, uint32_t class, double debt, size_t wanted,
                         uint32_t *positions)
{
    const fit_t *fit = field->selection->fit;
    g_autofree double *gaps = g_new(double, field->n);
    for (size_t i = 0; i < field->n; i++) {
        double lead = choose_lead(fit, field->outputs + i * fit->model->width, class);
        gaps[i] = is_open(field, i, debt) && isfinite(lead) ? fabs(lead - sought_lead) : INFINITY;
    }
    g_autofree uint32_t *order = stats_order(gaps, field->n);
    size_t n = 0;
    for (; n < MIN(wanted, field->n) && isfinite(gaps[order[n]]); n++)
        positions[n] = order[n];
    return n;
}

size_t rare_hunt(const field_t *field, size_t count, rng_t *rng, uint32_t *positions)
{
    const targets_t *targets = field->selection->labeled->targets;
    if (!task_type(targets->task)->has_classes)
        return 0;
    g_autofree double *debts = find_debts(field);
    double due = rng_uniform(rng); /* rounds the shares without bias, even in a batch of one */
    size_t n = 0, dealt = 0;
    for (uint32_t c = 0; c < targets->width; c++) {
        due += debts[c] * (double)count;
        size_t wanted = MIN((size_t)due, count) - dealt;
        dealt += wanted;
        n += wanted ? hunt_class(field, c, debts[c], wanted, positions + n) : 0;
    }
    return n;
}
