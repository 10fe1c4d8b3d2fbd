/* Review forms whose fields are named freely, as OpenReview's and a table's are. An entry is one
 * of four things: a score, prose, a short answer in words, or left out for a reason that the user
 * is told. Its name decides where it can, and its text otherwise. */
#pragma once

#include "sampler/studies/reviews/corpus/review.h"

/* Reasons for review_t's left_out. */
#define FORM_PRIVATE "not meant for the authors"
#define FORM_FIXED "fixed choices"
#define FORM_NESTED "nested data"

/* The form_keys of the columns that name these, the likeliest first. NULL-terminated. */
extern const char *const form_paper_names[], *const form_reviewer_names[];

/* Lower case, with "_" between the words. Caller frees. */
char *form_key(const char *name);
/* Whether the name, a form_key, says that the field holds prose. */
bool form_names_prose(const char *key);
bool form_reads_as_prose(const char *text);

/* Sorts the entries of the object into the review, and finds the overall score. The keys of
 * `prose`, an object or NULL, name fields that hold prose in other reviews. */
void form_read(const json_t *entries, const json_t *prose, review_t *review);
