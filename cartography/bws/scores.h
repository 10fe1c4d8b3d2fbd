/* From judgments to a score for each item, between -1 (always worst) and 1 (always best). */
#pragma once

#include "cartography/bws/judgments.h"

typedef enum {
    BWS_COUNTS, /* the share of times picked best minus the share picked worst */
    BWS_LUCE,   /* see luce.h; it allows for the company that an item was shown in */
} bws_method_t;

typedef struct {
    double score; /* NaN for an item that was never shown */
    double low, high;
    double utility, prior; /* the Luce fit's, and its prior's precision; 0 for counts */
    uint32_t shown, best, worst;
} bws_score_t;

/* One for each item, with NaN intervals. Caller frees. */
bws_score_t *bws_score(const bws_judgments_t *judgments, bws_method_t method);

/* Fills in 95% bootstrap intervals, for items seen in two tuples or more. Each item's tuples are
 * resampled whole, so an interval covers the luck of its company as well as the annotators'
 * disagreement. A Luce score is refitted by one Newton step with the other items held still. */
void bws_bootstrap(const bws_judgments_t *judgments, bws_method_t method, size_t resamples,
                   uint64_t seed, bws_score_t *scores);
