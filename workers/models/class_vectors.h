/* From what classes are called to the vectors that a model starts from. */
#pragma once

#include "workers/models/featurizer.h"

/* Sets `*vectors` to training_t's `names`, or to NULL where the featurizer has no encoder.
 * `phrases` has each class's class_phrase, or "" for one that has no name. */
int class_vectors(const featurizer_t *featurizer, const strings_t *phrases, vectors_t **vectors,
                  err_t *err);
