/* CAL's g: a classifier that tells texts which teach from texts which cannot be learned. The survey
 * judges whole districts, and g carries that, and each single skip, over to the texts themselves.
 */
#pragma once

#include "cartography/strategies/strategy.h"
#include "cartography/survey/survey.h"

/* Writes the probability that each of the rows teaches. `located` says where they lie. */
void worth_estimate(const selection_t *selection, const survey_t *survey, const rows_t *rows,
                    const located_t *located, double *worths);
