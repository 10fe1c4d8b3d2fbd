/* Reading a harshness score. The three classes are those of Verma, Roychowdhury and Ghosal (2022),
 * whose scale runs from -1, most harsh, to 1. */
#pragma once

#include "cartography/model/model.h"

typedef enum {
    TONE_HARSH,         /* below -0.2: disparaging */
    TONE_POOR_PRACTICE, /* up to 0.3: bad reviewing practice */
    TONE_REGULAR,
} tone_t;

const char *tone_name(tone_t tone);

/* All in the model's own units. */
typedef struct {
    double harsh, poor; /* where the first two classes end */
    double threshold;   /* a score on its harsh side is flagged */
    bool high_is_harsh;
} tone_scale_t;

/* The paper's bounds, with the threshold at the first. For a model that was trained on another
 * scale, such as 1 to 5, they keep their places within that range. */
tone_scale_t tone_scale_of(const model_t *model, bool high_is_harsh);

tone_t tone_of(const tone_scale_t *scale, double score);
bool tone_flagged(const tone_scale_t *scale, double score);
