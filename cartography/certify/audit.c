#include "cartography/certify/audit.h"

#include "cartography/base/rng.h"
#include "cartography/stats/describe.h"

#include <math.h>

/* The forecast is a beta distribution, as sure of its rate as if it had seen this many misses. */
static const double forecast_misses = 8;
/* An audit goes on while that promises at most this many times the work of starting over. */
static const double patience = 1.25;

uint32_t *audit_draw(const uint32_t *rows, size_t n, size_t count, uint64_t seed)
{
    /* A race of exponential clocks, one for each row. */
    rng_t rng = rng_seeded(seed, "audit");
    g_autofree double *times = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        times[i] = -log1p(-rng_uniform(&rng)) / rows[i];
    return g_renew(uint32_t, stats_order(times, n), MAX(MIN(count, n), 1));
}

/* The log of the chance of the answers under one count of misses, and its slope in that count. */
typedef struct {
    double value, slope;
} likelihood_t;

typedef struct {
    const goal_t *goal;
    const standing_t *start;
    const draw_t *draws;
    double evidence;     /* that rules a count out */
    double rate, weight; /* the forecast before the first draw, and the draws that it is worth */
    size_t n, misses;    /* the draws so far */
    size_t rows, missed_rows;
    double foreseen; /* the log of the chance that the forecast gave to them */
} test_t;

static double next_rate(const test_t *self)
{
    return (self->rate * self->weight + (double)self->misses) / (self->weight + (double)self->n);
}

static void take_draw(test_t *self)
{
    draw_t draw = self->draws[self->n];
    bool miss = draw.result == DRAW_MISS;
    self->foreseen += log(miss ? next_rate(self) : 1 - next_rate(self));
    self->n++;
    self->misses += miss;
    self->rows += draw.rows;
    self->missed_rows += miss ? draw.rows : 0;
}

static size_t open_rows(const test_t *self)
{
    return self->start->open_rows - MIN(self->rows, self->start->open_rows);
}

/* Supposing that `left` misses are still open after the draws. */
static likelihood_t likelihood_of(const test_t *self, size_t left)
{
    likelihood_t sum = {0};
    double misses = (double)left, open = (double)open_rows(self);
    for (size_t i = self->n; i-- > 0;) {
        bool miss = self->draws[i].result == DRAW_MISS;
        open += self->draws[i].rows;
        misses += miss ? self->draws[i].rows : 0;
        double alike = miss ? misses : open - misses;
        sum.value += log(alike / open);
        sum.slope += (miss ? 1 : -1) / alike;
    }
    return sum;
}

/* The evidence against `left` or more. The likelihood is concave, so where it falls, what speaks
 * against one count speaks against all above it. */
static double evidence_against(const test_t *self, size_t left)
{
    likelihood_t likelihood = likelihood_of(self, left);
    return likelihood.slope <= 0 ? self->foreseen - likelihood.value : 0;
}

static size_t most_misses_left(const test_t *self)
{
    size_t possible = 0, ruled_out = open_rows(self) + 1;
    while (ruled_out - possible > 1) {
        size_t middle = (possible + ruled_out) / 2;
        if (evidence_against(self, middle) >= self->evidence)
            ruled_out = middle;
        else
            possible = middle;
    }
    return possible;
}

static size_t allowance(const test_t *self)
{
    return goal_allowance(self->goal, self->start, self->missed_rows);
}

/* The start's forecast, brought up to date. */
static forecast_t forecast_now(const test_t *self)
{
    standing_t now = *self->start;
    now.open_rows = open_rows(self);
    now.open_texts -= MIN(self->n, now.open_texts);
    now.found += self->missed_rows;
    forecast_t forecast = goal_forecast(self->goal, &now);
    forecast.yield = MIN(forecast.yield * next_rate(self) / self->rate, 1);
    forecast.rate = next_rate(self);
    return forecast;
}

static double work_to_go_on(const test_t *self)
{
    forecast_t forecast = forecast_now(self);
    double gathered = evidence_against(self, allowance(self) + 1);
    return forecast_draws(&forecast, MAX(self->evidence - gathered, 0.01));
}

static double work_to_start_over(const test_t *self)
{
    forecast_t forecast = forecast_now(self);
    double picks;
    return forecast_work(&forecast, goal_evidence(self->goal, self->start->attempts + 1), &picks);
}

static test_t test_start(const goal_t *goal, const standing_t *start, const draw_t *draws)
{
    double limit = ((double)goal_allowance(goal, start, 0) + 1) / (double)MAX(start->open_rows, 1);
    limit = MIN(limit, 1);
    /* A forecast of no miss at all would never recover from one. */
    double rate = CLAMP(goal_forecast(goal, start).rate, limit / 10, limit * 0.9);
    return (test_t){.goal = goal,
                    .start = start,
                    .draws = draws,
                    .evidence = goal_evidence(goal, start->attempts),
                    .rate = rate,
                    .weight = forecast_misses * (1 - rate) / rate};
}

/* Takes draws until one decides or is pending. A look goes over all draws, and a review costs as
 * much as thousands, so both grow rarer. */
static audit_status_t run_test(test_t *self, size_t n)
{
    size_t most = goal_plan(self->goal, self->start).most_draws;
    size_t next_look = 1, next_review = 2;
    while (open_rows(self) > allowance(self)) {
        if (self->n >= next_look) {
            next_look += 1 + next_look / 128;
            if (evidence_against(self, allowance(self) + 1) >= self->evidence)
                break;
        }
        if (self->misses >= next_review) {
            next_review += 1 + next_review / 4;
            if (work_to_go_on(self) > patience * work_to_start_over(self))
                return AUDIT_FAILED;
        }
        if (self->n >= most)
            return AUDIT_FAILED;
        if (self->n == n || self->draws[self->n].result == DRAW_PENDING)
            return AUDIT_GOES_ON;
        take_draw(self);
    }
    return AUDIT_PASSED;
}

audit_verdict_t audit_judge(const goal_t *goal, const standing_t *start, const draw_t *draws,
                            size_t n)
{
    test_t test = test_start(goal, start, draws);
    audit_status_t status = run_test(&test, n);

    size_t most = most_misses_left(&test);
    double likely = MIN(next_rate(&test) * (double)open_rows(&test), (double)most);
    double work = status == AUDIT_PASSED ? 0 : work_to_start_over(&test);
    if (status == AUDIT_GOES_ON)
        work = MIN(work, work_to_go_on(&test));
    double surprise = next_rate(&test) / test.rate;
    return (audit_verdict_t){
        .status = status,
        .counted = test.n,
        .misses = test.misses,
        .estimate = goal_share(goal, start, test.missed_rows, likely),
        .low = goal_share(goal, start, test.missed_rows, (double)most),
        .remaining = (size_t)ceil(work),
        .optimism = (start->optimism > 0 ? start->optimism : 1) * surprise,
    };
}
