/* How many simulated judgments the adaptive mode needs to match the fixed design. The simulated
 * annotators add normal noise, which is not the model that the Luce fit assumes. */
#include "cartography/base/parallel.h"
#include "cartography/bws/reliability.h"
#include "cartography/stats/describe.h"
#include "tests/support/scaling_study.h"

#include <stdio.h>

enum {
    ITEMS = 1000,
    ANNOTATORS = 6,
    BUDGET = 2 * ITEMS * ANNOTATORS,
    STEPS = 48,
    SEEDS = 10,
    FIRST_SEED = 100, /* the method's constants were chosen on lower ones */
};

/* Means over the seeds. The columns are Pearson and Spearman. */
typedef struct {
    double split_half, counts[2], luce[2], fresh[2], adaptive[STEPS + 1][2];
} outcome_t;

static const double noises[] = {0.5, 1.2, 2};

static void add(double *means, const simulation_t *simulation, bws_method_t method)
{
    g_autofree double *scores = simulation_scores(simulation, method);
    means[0] += stats_pearson(scores, simulation->truth, ITEMS) / SEEDS;
    means[1] += stats_spearman(scores, simulation->truth, ITEMS) / SEEDS;
}

static void simulate(void *context, size_t level, unsigned lane G_GNUC_UNUSED)
{
    outcome_t *outcome = (outcome_t *)context + level;
    for (uint64_t seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
        OWNED(simulation) *fixed = simulation_new(ITEMS, noises[level], seed);
        simulation_run_fixed(fixed, 8, ANNOTATORS);
        bws_judgments_t judgments = simulation_judgments(fixed);
        outcome->split_half += bws_split_half(&judgments, BWS_COUNTS, 10, seed).pearson / SEEDS;
        add(outcome->counts, fixed, BWS_COUNTS);
        add(outcome->luce, fixed, BWS_LUCE);

        OWNED(simulation) *fresh = simulation_new(ITEMS, noises[level], seed);
        simulation_run_fixed(fresh, 8 * ANNOTATORS, 1);
        add(outcome->fresh, fresh, BWS_LUCE);

        OWNED(simulation) *adaptive = simulation_new(ITEMS, noises[level], seed);
        for (size_t step = STEPS / 6; step <= STEPS; step++) {
            simulation_run_adaptive(adaptive, BUDGET * step / STEPS);
            add(outcome->adaptive[step], adaptive, BWS_LUCE);
        }
    }
}

static void print_saving(const outcome_t *outcome, const char *name, const double *goal)
{
    printf("  %-42s", name);
    for (size_t column = 0; column < 2; column++) {
        size_t step = 0;
        while (step <= STEPS && outcome->adaptive[step][column] < goal[column])
            step++;
        if (step > STEPS)
            printf("  %8.3f  %5s", goal[column], "none");
        else
            printf("  %8.3f  %4.0f%%", goal[column], 100 - 100.0 * (double)step / STEPS);
    }
    putchar('\n');
}

int main(void)
{
    outcome_t outcomes[G_N_ELEMENTS(noises)] = {0};
    parallel_for(G_N_ELEMENTS(noises), simulate, outcomes);
    printf("%d items, %d simulated judgments, %d seeds: the correlation with the truth, and the\n"
           "share of judgments that the adaptive mode saves in reaching it\n",
           ITEMS, BUDGET, SEEDS);
    for (size_t level = 0; level < G_N_ELEMENTS(noises); level++) {
        const outcome_t *outcome = &outcomes[level];
        printf("\nnoise %.1f, split-half %.2f %20s Pearson  saved  Spearman  saved\n",
               noises[level], outcome->split_half, "");
        print_saving(outcome, "2N tuples judged 6 times, counts", outcome->counts);
        print_saving(outcome, "2N tuples judged 6 times, Luce", outcome->luce);
        print_saving(outcome, "12N tuples judged once, Luce", outcome->fresh);
    }
    return 0;
}
