#include "workers/models/class_vectors.h"

int class_vectors(const featurizer_t *featurizer, const strings_t *phrases, vectors_t **vectors,
                  err_t *err)
{
    *vectors = NULL;
    if (!featurizer->encoder)
        return 0;
    if (featurizer_vectors(featurizer, phrases, NULL, NULL, vectors, err) < 0)
        return -1;
    for (size_t c = 0; c < phrases->n; c++)
        if (!strings_length(phrases, c))
            (*vectors)->scales[c] = 0;
    return 0;
}
