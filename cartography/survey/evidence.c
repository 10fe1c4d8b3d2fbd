/* Each test compares two accounts of a district's answers, sound and barren. The sound one has an
 * unknown that the whole pool shares, such as how often people skip by mistake. A few values are
 * tried, and their conclusions are averaged by how well each explains all the answers. */
#include "cartography/survey/evidence.h"

#include "cartography/learn/task.h"

#include <math.h>

enum {
    MAX_ACCOUNTS = 12,
    /* A class with fewer labels is new, and no model could have predicted it. */
    FEWEST_OF_CLASS = 3,
};

/* The log likelihoods of each district's answers. */
typedef struct {
    double sound[MAX_DISTRICTS], barren[MAX_DISTRICTS];
} account_t;

static void conclude(const districts_t *districts, suspicion_t prior, const account_t *accounts,
                     size_t n, double *posterior)
{
    double fits[MAX_ACCOUNTS] = {0}, own[MAX_ACCOUNTS][MAX_DISTRICTS], best = -INFINITY;
    for (size_t a = 0; a < n; a++) {
        double evidence[MAX_DISTRICTS];
        for (size_t d = 0; d < districts->n; d++) {
            evidence[d] = accounts[a].barren[d] - accounts[a].sound[d];
            fits[a] += accounts[a].sound[d];
        }
        fits[a] += districts_infer(districts, prior, evidence, own[a]);
        best = fmax(best, fits[a]);
    }
    double total = 0;
    for (size_t a = 0; a < n; a++)
        total += exp(fits[a] - best);
    for (size_t d = 0; d < districts->n; d++) {
        posterior[d] = 0;
        for (size_t a = 0; a < n; a++)
            posterior[d] += own[a][d] * exp(fits[a] - best) / total;
    }
}

void evidence_of_skips(const districts_t *districts, const uint32_t *labeled,
                       const uint32_t *skipped, double *posterior)
{
    static const double careless_rates[] = {0.02, 0.06, 0.15, 0.35}, barren_rate = 0.85;
    account_t accounts[G_N_ELEMENTS(careless_rates)];
    for (size_t a = 0; a < G_N_ELEMENTS(accounts); a++) {
        for (size_t d = 0; d < districts->n; d++) {
            double rate = careless_rates[a];
            accounts[a].sound[d] = skipped[d] * log(rate) + labeled[d] * log(1 - rate);
            accounts[a].barren[d] =
                skipped[d] * log(barren_rate) + labeled[d] * log(1 - barren_rate);
        }
    }
    suspicion_t prior = {.chance = 0.1, .most = 0.95};
    conclude(districts, prior, accounts, G_N_ELEMENTS(accounts), posterior);
}

/* No district is pure, so neither account may be sure of an item. */
static const double stray_share = 0.05;

static void add_item(account_t *account, uint32_t district, double learned, double guessed)
{
    double top = fmax(learned, guessed), a = exp(learned - top), b = exp(guessed - top);
    account->sound[district] += top + log((1 - stray_share) * a + stray_share * b);
    account->barren[district] += top + log(stray_share * a + (1 - stray_share) * b);
}

/* The log probability of the label under the model. The less that is trusted, the more the classes'
 * frequencies count, so that a weak model is never worse than they are. */
static double log_chance(const float *outputs, const float *log_shares, uint32_t width,
                         uint32_t label, float trust)
{
    float distrust = fmaxf(0, 1 - trust), top = trust * outputs[outputs_best(outputs, width)];
    float sum = 0;
    for (uint32_t k = 0; k < width; k++)
        sum += expf(trust * outputs[k] - top + distrust * log_shares[k]);
    return trust * outputs[label] - top + distrust * log_shares[label] - logf(sum);
}

/* The unknowns are how far to trust the model, and whether guesses fall on all classes alike or
 * follow their frequencies. */
static size_t account_for_classes(const targets_t *targets, const float *held_out,
                                  const uint32_t *homes, account_t *accounts)
{
    static const float trusts[] = {0.2f, 0.4f, 0.65f, 1, 1.5f, 2.3f};
    uint32_t width = targets->width, seen = 0;
    g_autofree float *counts = g_new0(float, width), *log_shares = g_new(float, width);
    for (size_t i = 0; i < targets->n; i++)
        seen += counts[targets->classes[i]]++ == 0;
    for (uint32_t k = 0; k < width; k++)
        log_shares[k] = logf(fmaxf(counts[k], 1e-3f) / (float)targets->n);
    for (size_t i = 0; i < targets->n; i++) {
        uint32_t label = targets->classes[i];
        if (counts[label] < FEWEST_OF_CLASS)
            continue;
        for (size_t t = 0; t < G_N_ELEMENTS(trusts); t++) {
            double learned = log_chance(held_out + i * width, log_shares, width, label, trusts[t]);
            add_item(&accounts[2 * t], homes[i], learned, -log(seen));
            add_item(&accounts[2 * t + 1], homes[i], learned, log_shares[label]);
        }
    }
    return 2 * G_N_ELEMENTS(trusts);
}

/* For scores and several labels: normal errors around the prediction, or around the mean. */
static size_t account_for_values(const targets_t *targets, const float *held_out,
                                 const uint32_t *homes, account_t *accounts)
{
    static const double trusts[] = {0.5, 1, 1.5};
    size_t n = targets->n, width = targets->width;
    g_autofree double *means = g_new0(double, width), *variances = g_new0(double, width);
    for (size_t at = 0; at < n * width; at++)
        means[at % width] += targets->values[at] / (double)n;
    for (size_t at = 0; at < n * width; at++)
        variances[at % width] += pow(targets->values[at] - means[at % width], 2) / (double)n;
    g_autofree float *predicted = g_new(float, width);
    for (size_t i = 0; i < n; i++) {
        task_type(targets->task)->activate(held_out + i * width, targets->width, predicted);
        for (size_t t = 0; t < G_N_ELEMENTS(trusts); t++) {
            double learned = 0, guessed = 0;
            for (size_t k = 0; k < width; k++) {
                double offset = targets->values[i * width + k] - means[k];
                double error = offset - trusts[t] * (predicted[k] - means[k]);
                double precision = variances[k] > 1e-30 ? 0.5 / variances[k] : 0;
                learned -= precision * error * error;
                guessed -= precision * offset * offset;
            }
            add_item(&accounts[t], homes[i], learned, guessed);
        }
    }
    return G_N_ELEMENTS(trusts);
}

void evidence_of_guesses(const districts_t *districts, const targets_t *targets,
                         const float *held_out, const uint32_t *homes, double *posterior)
{
    account_t accounts[MAX_ACCOUNTS] = {0};
    size_t n = targets->classes ? account_for_classes(targets, held_out, homes, accounts)
                                : account_for_values(targets, held_out, homes, accounts);
    suspicion_t prior = {.chance = 0.3, .most = 0.8};
    conclude(districts, prior, accounts, n, posterior);
}
