/* Whole simulated best-worst studies, for tests and benchmarks. */
#pragma once

#include "cartography/bws/scores.h"

typedef struct {
    size_t n_items;
    double *truth; /* standard normal */
    double noise;
    GArray *judgments;
    rng_t rng;
} simulation_t;

simulation_t *simulation_new(size_t n_items, double noise, uint64_t seed);
void simulation_destroy(simulation_t **self_p);

/* Adds tuples of 4, each judged by simulated annotators 0 to n_annotators - 1. */
void simulation_run_fixed(simulation_t *self, int appearances, uint32_t n_annotators);
/* Adds adaptive batches, each tuple judged once, until there are `total` judgments. */
void simulation_run_adaptive(simulation_t *self, size_t total);

bws_judgments_t simulation_judgments(const simulation_t *self);
/* One for each item. Caller frees. */
double *simulation_scores(const simulation_t *self, bws_method_t method);
