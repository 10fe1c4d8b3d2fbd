/* The texts that `cal` chooses among, and what it knows of each: the scan's head, then those of the
 * uniform sample that are not in the head. */
#pragma once

#include "cartography/geometry/design.h"
#include "cartography/strategies/strategy.h"
#include "cartography/survey/survey.h"

typedef struct {
    const selection_t *selection;
    size_t n;
    rows_t *rows;
    uint32_t *entries;   /* as choice_t counts them */
    uint32_t *twins;     /* the row of the sample that each is, or DESIGN_NO_TWIN */
    uint32_t *of_sample; /* the other way: each row of the sample's position here */
    float *outputs;      /* n x the model's width */
    uint32_t *by_doubt;  /* positions, from the smallest margin on */
    /* Without a survey, all lie in district 0 and are worth 1. */
    survey_t *survey;
    uint32_t *homes;
    double *worths; /* the probability that it teaches */
} field_t;

/* Surveys the pool, unless g is "none". Borrows the selection. */
field_t *field_new(const selection_t *selection, err_t *err);
void field_destroy(field_t **self_p);

/* Whether g finds the text clearly more likely barren than not. */
static inline bool field_shuns(const field_t *self, size_t i)
{
    return self->worths[i] < 0.35;
}
