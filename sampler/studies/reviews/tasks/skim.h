/* Guided skimming: a paper's paragraphs, ranked by how likely reviewers are to discuss them. */
#pragma once

#include "cartography/model/evaluation.h"
#include "sampler/studies/reviews/tasks/assistant.h"

/* F1 cannot choose it: a class this rare is hardly ever predicted, whatever the cost. */
#define SKIM_COST 0.003

cases_t *skim_cases_new(void);
/* The paragraphs of each draft that has both linked and unlinked ones. The links are `answers`, an
 * array of link_answer_t, or where that is NULL those found in the draft's reviews. */
void skim_add_corpus(cases_t *cases, const review_corpus_t *corpus, const GArray *answers);

/* A new array of rows as in measures.h, with the baselines {length, random}. Each metric is a mean
 * over the evaluation's groups, which are papers. `texts` are those tested. */
json_t *skim_measures(const evaluation_t *evaluation, const strings_t *texts, uint64_t seed);

typedef struct {
    const node_t *node;
    double score; /* the chance of a link; without a model, the paragraph's length */
} skim_pick_t;

/* An array of skim_pick_t, the likeliest first. `model` may be NULL. */
GArray *skim_rank(const assistant_t *model, const version_t *version, err_t *err);
