/* Pragmatic labeling: what each sentence of a review does. */
#pragma once

#include "cartography/model/evaluation.h"
#include "sampler/studies/reviews/tasks/assistant.h"

/* In the byte order of their names. */
typedef enum {
    PRAGMATICS_NEUTRAL,
    PRAGMATICS_REQUEST,
    PRAGMATICS_STRENGTH,
    PRAGMATICS_WEAKNESS,
    PRAGMATICS_NONE,
} pragmatics_t;

/* NULL-terminated. */
extern const char *const pragmatics_names[];

/* From one of the four names or of F1000RD's six, in any letter case. */
pragmatics_t pragmatics_of_label(const char *label);
/* What the name of a form's field, such as "summary_of_weaknesses", asks the reviewer for. */
pragmatics_t pragmatics_of_field(const char *name);

cases_t *pragmatics_cases_new(void);
/* The sentences of structured reviews, each labeled by its field. `overrides` maps names of fields
 * to labels, with any other word for a field to leave out. */
void pragmatics_add_corpus(cases_t *cases, const review_corpus_t *corpus, const json_t *overrides);

/* A new array of rows as in measures.h. */
json_t *pragmatics_measures(const evaluation_t *evaluation);

/* A new array with {sentence, field, label, confidence, text} for each of the review's sentences.
 */
json_t *pragmatics_predict(const assistant_t *model, const review_t *review, err_t *err);
