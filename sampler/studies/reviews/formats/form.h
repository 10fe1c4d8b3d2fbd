/* Review forms whose fields are named freely, as OpenReview's and a table's are. */
#pragma once

#include "sampler/studies/reviews/corpus/review.h"

/* Lower case, with "_" between the words. Caller frees. */
char *form_key(const char *name);
/* Sorts the entries of the object into the review's texts and scores, and finds the overall score.
 * What is neither, such as a title or a checkbox, is left out. */
void form_read(const json_t *entries, review_t *review);
