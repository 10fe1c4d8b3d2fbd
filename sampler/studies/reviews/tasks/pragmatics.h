/* Pragmatic labeling: what each sentence of a review does. */
#pragma once

#include "cartography/model/evaluation.h"
#include "sampler/studies/reviews/tasks/assistant.h"
#include "sampler/studies/reviews/tasks/pragmatic_classes.h"

/* Asks for logistic regression, which gives the rare classes a better F1 than the blend that
 * `cartal train` defaults to. */
#define PRAGMATICS_COST 3

cases_t *pragmatics_cases_new(void);
/* The sentences of structured reviews, each labeled by its field. `overrides` maps names of fields
 * to labels, with any other word for a field to leave out. */
void pragmatics_add_corpus(cases_t *cases, const review_corpus_t *corpus, const json_t *overrides);

/* A new array of rows as in measures.h. */
json_t *pragmatics_measures(const evaluation_t *evaluation);

/* A new array with {sentence, field, label, confidence, text} for each of the review's sentences.
 */
json_t *pragmatics_predict(const assistant_t *model, const review_t *review, err_t *err);
