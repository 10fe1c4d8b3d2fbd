/* NLPeer's layout: data/PAPER/meta.json, and data/PAPER/vN/{meta,paper.itg,reviews}.json. */
#pragma once

#include "sampler/studies/reviews/corpus/corpus.h"

/* What cartal adds to the metadata, so that reading gives back what was written. */
#define NLPEER_PAPER_ID "paper_id"         /* of a paper whose id makes no name for a folder */
#define NLPEER_FULL_TEXT "has_full_text"   /* false where the graph is only title and abstract */
#define NLPEER_SENTENCE_IDS "sentence_ids" /* beside a review's `sentences` */

/* Writes the whole folder or nothing. It must be new or empty. Without `reviewers`, reviews lose
 * the reviewer's name and any metadata that could hold it. */
int nlpeer_write(const review_corpus_t *corpus, const char *folder, bool reviewers, err_t *err);
