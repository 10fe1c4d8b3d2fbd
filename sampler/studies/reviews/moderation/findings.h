/* What moderation makes of a docket: by sentence, by review and by reviewer. */
#pragma once

#include "sampler/studies/reviews/moderation/docket.h"
#include "sampler/studies/reviews/moderation/judge.h"

/* A review or a reviewer. */
typedef struct {
    json_t *row;     /* as printed: the names, {sentences, flagged, worst, text} and so on */
    size_t entry;    /* in the docket: the review, or the reviewer's worst */
    size_t first, n; /* a review's place among the sentences */
    size_t flagged;
    double harshest; /* the worst score, turned so that lower is harsher */
    double excess;   /* how far past the threshold the flagged sentences are, in sum */
} finding_t;

/* Borrows the docket and the judge. */
typedef struct {
    const docket_t *docket;
    const judge_t *judge;
    /* In reading order: the keys of moderate_review, and unless the docket is one text, {file,
     * paper, review, reviewer, field}, and for a table's row {id}. */
    json_t *sentences;
    size_t flagged;
    GArray *reviews;   /* of finding_t, by their harshest sentence */
    GArray *reviewers; /* of those who are named, by their excess */
} findings_t;

findings_t *findings_new(const docket_t *docket, const judge_t *judge, err_t *err);
void findings_destroy(findings_t **self_p);

/* A new array of rows, the worst first. `unit` is "sentence", "review" or "reviewer". */
json_t *findings_worst_first(const findings_t *self, const char *unit, bool only_flagged);
