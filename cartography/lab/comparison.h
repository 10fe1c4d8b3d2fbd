/* What trials of several strategies say. */
#pragma once

#include "cartography/lab/trial.h"
#include "cartography/stats/inference.h"

/* Where some items lie on the data map of the whole pool, on average. NaN for no items. */
typedef struct {
    double confidence, variability, correctness;
} place_t;

/* One point of a learning curve, over all seeds. */
typedef struct {
    size_t labels;
    interval_t measure; /* the protocol's metric; for the reading saved, `rare_found` */
    interval_t headline, macro_f1;
    interval_t rare_found; /* the share of the pool's rare items that are labeled by now */
    place_t batch;         /* of the items that this round added */
} step_t;

typedef struct {
    step_t *curve; /* n_steps */
    double *areas; /* for each seed, the mean of its measures, or the reading that it saved */
    interval_t area;
    double rare_recall; /* at the end */
    double wasted;      /* the share of the picks that were off topic; NaN in a pool without such */
    interval_t read;    /* items, until the recall was reached; NaN for another metric */
    double *overlaps;   /* for each strategy, the share of these picks that it made too */
    /* Against the baseline, and NaN for the baseline itself: */
    bool paired;     /* whether each seed started from the same labels */
    interval_t gain; /* in area */
    double p_value;  /* of the paired t-test on areas, or else Welch's, with Holm's correction */
    double aso;      /* stats_aso of the areas, with Bonferroni's correction */
    double labels_saved; /* in reaching the baseline's final measure, or the recall; NaN if it never
                            does */
} standing_t;

typedef struct {
    size_t n_strategies, n_seeds, n_steps;
    size_t baseline;
    measure_t metric;
    standing_t *standings;
    data_map_t *map; /* of the pool's items that have a true label */
} comparison_t;

/* `trials` is n_strategies x n_seeds. `plan` is any one of theirs. Borrows both for the call. */
comparison_t *comparison_new(const trial_plan_t *plan, trial_t *const *trials, size_t n_strategies,
                             size_t n_seeds, size_t baseline);
void comparison_destroy(comparison_t **self_p);

/* The place of the n pool rows at `rows`, less those off topic. */
place_t comparison_place(const comparison_t *self, const uint32_t *rows, size_t n);
