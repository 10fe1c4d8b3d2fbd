/* From the options that every learning command shares to features. */
#pragma once

#include "cartography/features/features.h"
#include "workers/models/encoders/encoder.h"
#include "workers/models/feature_choice.h"

typedef struct {
    feature_choice_t choice;
    encoder_t *encoder; /* NULL unless the choice names one */
} featurizer_t;

/* feature_choose, and opens the encoder. */
featurizer_t *featurizer_open(const json_t *options, bool has_vectors, bool has_pairs, err_t *err);
void featurizer_destroy(featurizer_t **self_p);

static inline sparse_kind_t featurizer_sparse(const featurizer_t *self)
{
    return self->choice.sparse;
}

/* Sets `*vectors` to what the choice wants for these texts: the encoder's, or a copy of `given`,
 * which came from --vectors and may be NULL, or none. */
int featurizer_vectors(const featurizer_t *self, const strings_t *texts, const vectors_t *given,
                       const progress_t *progress, vectors_t **vectors, err_t *err);

/* The rows of .npy files, one file after the other. `paths` is a string or an array of them. */
vectors_t *featurizer_read_vectors(const json_t *paths, err_t *err);
/* Fails unless there is a vector for each of n items. */
int featurizer_check_count(const vectors_t *vectors, size_t n, err_t *err);
