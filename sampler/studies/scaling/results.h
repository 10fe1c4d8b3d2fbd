/* What a study found, as JSON for the command line, the service and the report. */
#pragma once

#include "cartography/bws/scores.h"
#include "sampler/studies/scaling/study.h"

#include <jansson.h>

typedef struct {
    const char *method; /* "counts", "luce", "bradley-terry" (its other name), or NULL for counts */
    bool flip;
    int64_t resamples, trials, seed;
} results_options_t;

extern const param_t results_params[];     /* method, seed */
extern const param_t score_params[];       /* flip, resamples */
extern const param_t reliability_params[]; /* trials */
/* From values checked against any of those tables. Borrows the strings. */
results_options_t results_options(const json_t *values);

/* [{item, score, low, high, shown, best, worst, text?, utility?}], highest first. */
json_t *results_scores(const study_t *study, const results_options_t *options);
/* {pearson, spearman, pearson_sd, spearman_sd, trials, items, tuples, judgments} */
json_t *results_reliability(const study_t *study, const results_options_t *options);
/* [{annotator, judgments, agreement}], for those who have names. */
json_t *results_annotators(const study_t *study);
/* The `score` of each of results_scores' rows. Caller frees. */
double *results_values(const json_t *scores);

/* One HTML page with all of this. Caller frees. */
char *results_report(const study_t *study, const results_options_t *options, const json_t *scores,
                     const char *title);
