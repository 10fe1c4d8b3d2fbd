/* One reviewer's report: the fields of its form, and its scores. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/studies/reviews/corpus/passage.h"
#include "sampler/studies/reviews/corpus/verdict.h"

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
    /* How it was read. None of this is written out again. */
    char *source, *row_id; /* its file; and in a table, the id that the row has as an item */
    size_t place, line;    /* among all that were read; and in a table, where its row starts */
    bool plain;            /* it is a whole file of text, which says nothing of paper or reviewer */
    const char *aside;     /* NULL for a review; else what it is instead, such as "meta-reviews" */
    json_t *choices;       /* the form's short answers in words, by field */
    json_t *left_out;      /* from a field's name to why it is not among `fields` */
} review_t;

review_t *review_new(const char *id);
void review_destroy(review_t **self_p);

static inline review_field_t *review_field(const review_t *self, size_t i)
{
    return self->fields->pdata[i];
}

/* Whether a line break comes between the field's sentence i and the one before. */
bool review_starts_line(const review_field_t *field, size_t i);

/* Returns NULL, and adds nothing, for a text that is NULL or blank. */
review_field_t *review_add_field(review_t *self, const char *name, const char *text);
/* All fields, with an empty line between them. Caller frees. */
char *review_text(const review_t *self);
size_t review_count_sentences(const review_t *self);
/* Adds each sentence, on one line. */
void review_list_sentences(const review_t *self, strings_t *texts);

/* score_parse of the overall score. */
double review_overall(const review_t *self);

/* From a number, from text that starts with one ("6: Weak accept", "3,5"), or from a verdict of
 * verdict.h. Otherwise NaN. */
double score_parse(const json_t *value);
/* NULL unless the value is a verdict in words. */
const verdict_t *score_verdict(const json_t *value);
