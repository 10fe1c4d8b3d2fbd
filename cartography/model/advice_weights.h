/* Fits the weights and offsets of advice to people's labels. */
#pragma once

#include "cartography/model/advice.h"
#include "cartography/model/advice_parts.h"

/* Starts each source at its usual weight. */
source_trust_t advice_usual_trust(bool is_graded);
/* `tested` has targets, and held-out logits. With or without a student. */
void advice_weigh(advice_t *self, const dossier_t *tested);
