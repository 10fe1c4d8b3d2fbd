#include "cartography/certify/goal.h"

#include <math.h>

enum {
    FEWEST_ANSWERS = 50, /* before which no forecast is worth an audit */
    FEWEST_PICKS = 12,   /* that are worth another round */
    LAST_TEXTS = 50,     /* of which a batch might take more than an audit */
};

size_t goal_allowance(const goal_t *goal, const standing_t *standing, size_t found)
{
    double whole = goal->kind == GOAL_ACCURACY ? (double)standing->rows
                                               : (double)(standing->found + found) / goal->level;
    /* 1 - 0.9 is just under 0.1 in binary. */
    return (size_t)MIN(whole * (1 - goal->level) * (1 + 1e-12), (double)standing->rows);
}

double goal_share(const goal_t *goal, const standing_t *standing, size_t found, double misses)
{
    double whole = goal->kind == GOAL_ACCURACY ? (double)standing->rows
                                               : (double)(standing->found + found) + misses;
    return whole > 0 ? (whole - misses) / whole : 1;
}

/* Audit k may err with 4 / (k (k + 1) (k + 2)) of the risk: 2/3, 1/6, 1/15... which sum to 1. */
double goal_evidence(const goal_t *goal, uint32_t attempts)
{
    double k = attempts + 1.0;
    return log(k * (k + 1) * (k + 2) / 4 / (1 - goal->confidence));
}

/* A model of a rare class says little about its tail, so recall goes by how the finds dry up. */
static void forecast_finds(forecast_t *self, const goal_t *goal, const standing_t *standing)
{
    double lately = (double)standing->found_lately + 0.25;
    self->yield = MIN(lately / MAX(self->answers / 4, 1), 1);
    self->rate = MIN(2 * lately / MAX(self->open, 1), self->yield);
    self->reward = (1 - goal->level) / goal->level;
}

forecast_t goal_forecast(const goal_t *goal, const standing_t *standing)
{
    double copies = (double)MAX(standing->open_rows, 1) / (double)MAX(standing->open_texts, 1);
    forecast_t self = {.open = (double)standing->open_texts,
                       .answers = (double)standing->answers,
                       .allowance = (double)goal_allowance(goal, standing, 0) / copies};
    if (goal->kind == GOAL_RECALL) {
        forecast_finds(&self, goal, standing);
    } else {
        self.rate = isfinite(standing->error) ? standing->error : 1;
        /* Each new model has some errors of its own, which undo about half of the picks' edge. */
        self.yield = (fmax(standing->picked_error, self.rate) + self.rate) / 2;
        self.learning = 0.25;
    }
    self.rate = CLAMP(self.rate * (standing->optimism > 0 ? standing->optimism : 1), 0, 1);
    return self;
}

goal_plan_t goal_plan(const goal_t *goal, const standing_t *standing)
{
    forecast_t forecast = goal_forecast(goal, standing);
    double misses = forecast.rate * (double)standing->open_rows;
    goal_plan_t plan = {.estimate = goal_share(goal, standing, 0, misses)};
    if (standing->open_rows <= goal_allowance(goal, standing, 0)) {
        plan.audit = true;
        return plan;
    }
    double evidence = goal_evidence(goal, standing->attempts), picks;
    double work = forecast_work(&forecast, evidence, &picks);
    double draws = forecast_draws(&forecast, evidence);
    /* An audit that must read nearly everything is only labeling in a worse order, so it waits
     * until the order has had its chance. */
    double all = forecast.open - forecast.allowance;
    bool saves = draws < 0.9 * all || forecast.answers > forecast.open;
    bool is_due = picks < FEWEST_PICKS || all < LAST_TEXTS;
    plan.audit = saves && is_due && standing->answers >= FEWEST_ANSWERS;
    plan.draws = (size_t)ceil(draws);
    plan.most_draws = MIN(5 * plan.draws + 100, standing->open_texts);
    plan.remaining = (size_t)ceil(work);
    return plan;
}
