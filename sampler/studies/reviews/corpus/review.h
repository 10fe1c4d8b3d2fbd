/* One reviewer's report: the fields of its form, and its scores. */
#pragma once

#include "sampler/studies/reviews/corpus/passage.h"

#define MAIN_FIELD "main" /* the one field of a free-form review */

typedef struct {
    char *name, *text;
    GArray *sentences; /* of passage_t */
} review_field_t;

typedef struct {
    char *id;                 /* unique among the reviews of one version */
    char *reviewer, *license; /* NULL where unknown */
    GPtrArray *fields;
    json_t *scores; /* an object, with the values as they were written; "overall" is the verdict */
    json_t *meta;   /* an object; it may name people */
} review_t;

review_t *review_new(const char *id);
void review_destroy(review_t **self_p);

static inline review_field_t *review_field(const review_t *self, size_t i)
{
    return self->fields->pdata[i];
}

/* Returns NULL, and adds nothing, for a text that is NULL or blank. */
review_field_t *review_add_field(review_t *self, const char *name, const char *text);
/* All fields, with an empty line between them. Caller frees. */
char *review_text(const review_t *self);
size_t review_count_sentences(const review_t *self);

/* score_parse of the overall score. */
double review_overall(const review_t *self);

/* From a number, from text that starts with one ("6: Weak accept", "3,5"), or from one of F1000's
 * verdicts: reject is 0, approve-with-reservations 1 and approve 2. Otherwise NaN. */
double score_parse(const json_t *value);
bool score_is_verdict(const json_t *value);
