#include "cartography/certify/forecast.h"

#include <math.h>

/* The rate is itself a guess, and an audit that fails costs more than one that comes late. */
static const double caution = 1.1;

static double log_factorial(double x)
{
    int sign;
    return lgamma_r(x + 1, &sign);
}

/* Of n (n - 1) ... (n - k + 1). */
static double log_falling(double n, double k)
{
    return log_factorial(n) - log_factorial(n - k);
}

/* The log likelihood ratio against one miss too many, after draws that go just as expected. */
static double evidence_after(const forecast_t *self, double draws)
{
    double rate = CLAMP(self->rate * caution, 1e-12, 1 - 1e-12), met = rate * draws;
    double too_many = self->allowance + self->reward * met + 1, left = self->open - draws;
    if (too_many >= left + 1)
        return INFINITY;
    if (too_many <= rate * left)
        return 0;
    double expected = met * log(rate) + (draws - met) * log1p(-rate);
    double feared = log_falling(too_many + met, met) +
                    log_falling(self->open - too_many - met, draws - met) -
                    log_falling(self->open, draws);
    return expected - feared;
}

double forecast_draws(const forecast_t *self, double evidence)
{
    double few = 0, enough = MAX(self->open - self->allowance, 0);
    while (enough - few > 0.25) {
        double middle = (few + enough) / 2;
        if (evidence_after(self, middle) >= evidence)
            enough = middle;
        else
            few = middle;
    }
    return enough;
}

/* The picks' yield falls off as a power of what is left, and stays level if it is the rate. */
static forecast_t after_picks(const forecast_t *self, double picks)
{
    forecast_t later = *self;
    double edge = self->rate > 0 ? MAX(self->yield / self->rate, 1) : 1;
    double practice = pow(1 + picks / MAX(self->answers, 25), -self->learning);
    later.open -= picks;
    later.rate *= pow(later.open / self->open, edge - 1) * practice;
    later.allowance += self->reward * (self->rate * self->open - later.rate * later.open);
    return later;
}

double forecast_work(const forecast_t *self, double evidence, double *picks)
{
    double least = forecast_draws(self, evidence);
    *picks = 0;
    for (size_t more = 1; (double)more < least; more += 1 + more / 4) {
        forecast_t later = after_picks(self, (double)more);
        double work = (double)more + forecast_draws(&later, evidence);
        least = MIN(work, least);
        if (work < least + 1) /* in a tie, learning on risks nothing */
            *picks = (double)more;
    }
    return least;
}
