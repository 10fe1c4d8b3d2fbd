#include "cartography/bws/luce.h"

#include <math.h>

enum {
    MAX_ITERATIONS = 500,
    /* The prior moves between these iterations: once the utilities have their rough size, and no
     * longer than lets the fit settle. */
    PRIOR_FROM = 4,
    PRIOR_UNTIL = 60,
};
#define TOLERANCE 1e-4
#define FIRST_PRIOR 0.25
#define WEAKEST_PRIOR 0.03 /* for judgments without any noise */
/* All items step at once, so full steps would make two that meet often overshoot each other. */
#define DAMPING 0.8

/* `odds` holds exp(utility) for each position. */
static void terms_from_odds(const bws_judgment_t *judgment, const double *odds, double *slope,
                            double *information)
{
    double worst_odds[BWS_MAX_SIZE], best_total = 0, worst_total = 0;
    for (size_t i = 0; i < judgment->size; i++) {
        best_total += odds[i];
        worst_total += worst_odds[i] = i == judgment->best ? 0 : 1 / odds[i];
    }
    /* One item as both best and worst says nothing. */
    double weight = judgment->best != judgment->worst;
    for (size_t i = 0; i < judgment->size; i++) {
        double best = odds[i] / best_total, worst = worst_odds[i] / worst_total;
        slope[i] = weight * ((i == judgment->best) - best - (i == judgment->worst) + worst);
        information[i] = weight * (best * (1 - best) + worst * (1 - worst));
    }
}

void bws_luce_terms(const bws_judgment_t *judgment, const double *utility, double *slope,
                    double *information)
{
    double odds[BWS_MAX_SIZE];
    for (size_t i = 0; i < judgment->size; i++)
        odds[i] = exp(utility[judgment->items[i]]);
    terms_from_odds(judgment, odds, slope, information);
}

static void add_judgment(const bws_judgment_t *judgment, const double *item_odds, double *gradient,
                         double *precision)
{
    double odds[BWS_MAX_SIZE], slope[BWS_MAX_SIZE], information[BWS_MAX_SIZE];
    for (size_t i = 0; i < judgment->size; i++)
        odds[i] = item_odds[judgment->items[i]];
    terms_from_odds(judgment, odds, slope, information);
    for (size_t i = 0; i < judgment->size; i++) {
        gradient[judgment->items[i]] += slope[i];
        precision[judgment->items[i]] += information[i];
    }
}

/* Takes a Newton step for each item, and returns the largest. */
static double step(size_t n, const double *gradient, const double *precision, double *utility)
{
    double largest = 0, sum = 0;
    for (size_t i = 0; i < n; i++) {
        double change = CLAMP(DAMPING * gradient[i] / precision[i], -1, 1);
        largest = MAX(largest, fabs(change));
        sum += utility[i] += change;
    }
    /* The optimum has mean 0, but only the weak prior pulls that way. */
    for (size_t i = 0; i < n; i++)
        utility[i] -= sum / (double)n;
    return largest;
}

/* MacKay's update: the number of utilities that the judgments determine, over their summed squares.
 * One more imaginary item holds it near FIRST_PRIOR while there are few judgments. */
static double fit_prior(size_t n, const double *utility, const double *precision, double prior)
{
    double determined = 1, squares = 1 / FIRST_PRIOR;
    for (size_t i = 0; i < n; i++) {
        determined += 1 - prior / precision[i];
        squares += utility[i] * utility[i];
    }
    return MAX(determined / squares, WEAKEST_PRIOR);
}

double bws_luce_fit(const bws_judgments_t *judgments, double *utility, double *precision)
{
    size_t n = judgments->n_items;
    g_autofree double *odds = g_new(double, n);
    g_autofree double *gradient = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        utility[i] = 0;
    double prior = FIRST_PRIOR;
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        for (size_t i = 0; i < n; i++) {
            odds[i] = exp(utility[i]);
            gradient[i] = -prior * utility[i];
            precision[i] = prior;
        }
        for (size_t j = 0; j < judgments->n; j++)
            add_judgment(&judgments->all[j], odds, gradient, precision);
        if (step(n, gradient, precision, utility) < TOLERANCE)
            break;
        if (iteration >= PRIOR_FROM && iteration < PRIOR_UNTIL)
            prior = fit_prior(n, utility, precision, prior);
    }
    return prior;
}

double bws_luce_score(double utility, size_t tuple_size)
{
    double odds = exp(utility), others = (double)tuple_size - 1;
    return odds / (odds + others) - 1 / (1 + others * odds);
}
