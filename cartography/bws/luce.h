/* The Luce model of a best-worst judgment. Each item has a utility u. The best is drawn with odds
 * exp(u), then the worst from the rest with odds exp(-u). For pairs this is Bradley-Terry. */
#pragma once

#include "cartography/bws/judgments.h"

/* Fills each item's most probable utility, and the precision (1 / variance) of that estimate.
 * A normal prior keeps an item that always wins finite, and draws one with few judgments toward
 * the middle. Returns the prior's precision, which is fitted to the judgments too. */
double bws_luce_fit(const bws_judgments_t *judgments, double *utility, double *precision);

/* What one judgment says about the item in each position: the slope of its log-likelihood, and
 * its information (minus the curvature). */
void bws_luce_terms(const bws_judgment_t *judgment, const double *utility, double *slope,
                    double *information);

/* On the counting scale, -1 to 1: the chance of being picked best minus that of being picked worst
 * in a tuple whose other items are average. */
double bws_luce_score(double utility, size_t tuple_size);
