/* How far judgments can be trusted. */
#pragma once

#include "cartography/bws/scores.h"

typedef struct {
    double pearson, spearman; /* means over the trials; NaN with too few judgments */
    double pearson_sd, spearman_sd;
} bws_reliability_t;

/* Each trial splits every tuple's judgments into two random halves, scores both, and correlates
 * the scores of the items that both halves show. An odd judgment goes to a random half. */
bws_reliability_t bws_split_half(const bws_judgments_t *judgments, bws_method_t method,
                                 size_t trials, uint64_t seed);

typedef struct {
    size_t judgments;
    /* The share of other annotators' picks, best and worst, on the same tuples that equal this
     * one's. Chance gives 1 / the tuple size. NaN where nobody else judged those tuples. */
    double agreement;
} bws_annotator_t;

/* One for each annotator. Caller frees. */
bws_annotator_t *bws_annotators(const bws_judgments_t *judgments);
