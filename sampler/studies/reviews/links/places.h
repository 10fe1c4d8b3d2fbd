/* NLPeer's view of the paragraphs that reviews link to: where in their papers they lie, and how
 * long they are beside the others. */
#pragma once

#include "sampler/studies/reviews/corpus/corpus.h"

/* For each of the draft's nodes, whether a review of it links there. A page is too coarse to pick
 * a paragraph, and does not count. Caller frees. */
bool *links_mark_nodes(const version_t *draft);

/* A new array of {by, group, paragraphs, linked, share}, over the paragraphs of reviewed drafts.
 * `by` is "section", "level" or "words". Empty where no paragraph is linked. */
json_t *links_places(const review_corpus_t *corpus);
