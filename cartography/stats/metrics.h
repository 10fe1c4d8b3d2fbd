/* How good predictions are. */
#pragma once

#include "cartography/base/base.h"

/* One class against the rest. A ratio with nothing to divide by is 0, as in scikit-learn. */
typedef struct {
    size_t hits;      /* predicted and true */
    size_t predicted; /* hits and false alarms */
    size_t support;   /* hits and misses */
} tally_t;

double tally_precision(tally_t self);
double tally_recall(tally_t self);
double tally_f1(tally_t self);

/* One tally for each class, from classes below `n_classes`. Caller frees. */
tally_t *metrics_tally(const uint32_t *truth, const uint32_t *predicted, size_t n,
                       size_t n_classes);
/* The mean F1 of the classes that are true or predicted at least once. */
double metrics_macro_f1(const tally_t *tallies, size_t n_classes);
/* F1 of the summed tallies. With one class per item, this is the accuracy. */
double metrics_micro_f1(const tally_t *tallies, size_t n_classes);

double metrics_rmse(const double *truth, const double *predicted, size_t n);
double metrics_mae(const double *truth, const double *predicted, size_t n);

/* The chance that a positive outscores a negative, with ties as half. NaN without both kinds. */
double metrics_auroc(const double *scores, const bool *positive, size_t n);
/* The share of positives among the k highest scores, for k from 1 to n. */
double metrics_precision_at(const double *scores, const bool *positive, size_t n, size_t k);
