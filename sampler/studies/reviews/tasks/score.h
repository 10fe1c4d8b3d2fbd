/* Review score prediction: the overall score, from the review and the paper's abstract. */
#pragma once

#include "cartography/model/evaluation.h"
#include "sampler/studies/reviews/tasks/assistant.h"

cases_t *score_cases_new(void);
/* The scored reviews of each paper's draft. Where scales differ, the cases' runs from 0 to 1. */
void score_add_corpus(cases_t *cases, const review_corpus_t *corpus);

/* A new array of rows as in measures.h, on the given scale. */
json_t *score_measures(const evaluation_t *evaluation, rating_scale_t scale);

/* The score that a review's text suggests, on the model's scale. */
int score_predict(const assistant_t *model, const version_t *version, const review_t *review,
                  double *score, err_t *err);
