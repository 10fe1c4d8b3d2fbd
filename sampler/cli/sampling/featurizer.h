/* From the options that every learning command shares to features. */
#pragma once

#include "cartography/features/features.h"
#include "proto/params.h"

/* --encoder and --features. */
extern const param_t feature_options[];

typedef struct featurizer featurizer_t;

/* Opens the encoder that the options name, if any. `has_vectors` says that the caller brings
 * vectors from --vectors, and `has_pairs` that its texts are LIBSVM rows. */
featurizer_t *featurizer_open(const json_t *options, bool has_vectors, bool has_pairs, err_t *err);
void featurizer_destroy(featurizer_t **self_p);
sparse_kind_t featurizer_sparse(const featurizer_t *self);
/* The encoder's vectors for the texts, with a progress bar. NULL without an encoder. */
vectors_t *featurizer_embed(const featurizer_t *self, const strings_t *texts);
