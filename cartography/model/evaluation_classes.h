/* Scores cut into classes, as the harshness paper cuts its own, and which class is taken for which.
 */
#pragma once

#include "cartography/model/evaluation.h"

enum {
    CUTS_MAX = 20
};

/* Ascending, and at least one. A score at a cut is in the class above it, except at the last of
 * several: so -0.2 and 0.3 give "below -0.2", "-0.2 to 0.3" and "above 0.3". */
typedef struct {
    size_t n;
    float at[CUTS_MAX];
} cuts_t;

/* The n + 1 classes' names, from the lowest. */
strings_t *cuts_names(const cuts_t *self);
targets_t *cuts_targets(const cuts_t *self, const targets_t *scores);
/* An evaluation of scores as one of classes, with labels and outputs cut alike. */
evaluation_t *cuts_evaluation(const cuts_t *self, const evaluation_t *scores);

typedef struct {
    uint32_t truth, predicted;
    double items; /* the mean over the runs */
} confusion_t;

/* An array with each pair that occurs, by truth and then by prediction. For one class an item. */
GArray *evaluation_confusions(const evaluation_t *self);
