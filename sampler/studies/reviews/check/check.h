/* What the assistance tasks make of one draft review, and the page that shows it. */
#pragma once

#include "sampler/report/page.h"
#include "sampler/studies/reviews/moderation/judge.h"
#include "sampler/studies/reviews/tasks/assistant.h"

typedef struct {
    const judge_t *judge;
    const assistant_t *pragmatics, *score, *skim; /* each may be NULL */
} check_models_t;

/* Borrows the paper, the review and the models. */
typedef struct {
    const version_t *paper;
    const review_t *review;
    const check_models_t *models;
    json_t
        *sentences; /* in order: the rows of moderate_sentences, and with a model of it {label} */
    double score;   /* NaN without a model */
    GArray *links;  /* of link_t */
    GPtrArray *reread; /* of node_t: the likeliest paragraphs that the review has no link to */
} check_t;

check_t *check_new(const version_t *paper, const review_t *review, const check_models_t *models,
                   err_t *err);
void check_destroy(check_t **self_p);

/* Whether there is any of its text to show. */
bool check_has_paper(const check_t *self);
/* A new object of the headline figures. */
json_t *check_summary(const check_t *self);
page_t *check_page(const check_t *self);
/* The review beside the paper, as HTML. Node i has the anchor "#n<i>". Caller frees. */
char *check_sides(const check_t *self);
