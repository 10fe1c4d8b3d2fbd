/* How likely each district is to be barren: that people skip its texts, or that their labels are
 * no better than guesses. Both functions write one probability for each district. */
#pragma once

#include "cartography/learn/targets.h"
#include "cartography/survey/districts.h"

/* `labeled` and `skipped` count each district's texts. */
void evidence_of_skips(const districts_t *districts, const uint32_t *labeled,
                       const uint32_t *skipped, double *posterior);

/* `held_out` has the outputs for each labeled item of a model that never saw it, and `homes` its
 * district. An item that the model is unsure of says little either way, so a district is not
 * blamed for the difficult items that rounds have picked from it. */
void evidence_of_guesses(const districts_t *districts, const targets_t *targets,
                         const float *held_out, const uint32_t *homes, double *posterior);
