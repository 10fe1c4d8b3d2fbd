/* The one way from texts, through vectors and a space, to examples: for files, jobs, saved models
 * and libcartal. A featurizer does not change once open, so threads may share one. */
#pragma once

#include "cartography/learn/examples.h"
#include "workers/models/encoders/encoder.h"
#include "workers/models/feature_choice.h"
#include "workers/models/vector_cache.h"

typedef struct {
    sparse_kind_t sparse;
    bool dense;            /* the encoder's vectors, or without one those that are given */
    encoder_t *encoder;    /* or NULL */
    char *encoder_spec;    /* as it was named */
    vector_cache_t *cache; /* or NULL */
} featurizer_t;

/* Opens the choice's encoder. `progress` may be NULL, here and below. */
featurizer_t *featurizer_new(feature_choice_t choice, const progress_t *progress, err_t *err);
/* feature_choose, then that. */
featurizer_t *featurizer_open(const json_t *options, bool has_vectors, bool has_pairs,
                              const progress_t *progress, err_t *err);
void featurizer_destroy(featurizer_t **self_p);
/* From now on its encoder's vectors are kept in the user's cache, and it is for one thread. Not for
 * a project's texts, which must leave nothing behind when they are erased. */
void featurizer_use_cache(featurizer_t *self);

/* `given` is the texts' own vectors, such as their rows of --vectors, or NULL. */

/* Sets `*vectors` to the encoder's, to a copy of `given`, or to NULL where none are wanted. */
int featurizer_vectors(const featurizer_t *self, const strings_t *texts, const vectors_t *given,
                       const progress_t *progress, vectors_t **vectors, err_t *err);
/* A pool in a space of its own. */
pool_t *featurizer_pool(const featurizer_t *self, const strings_t *texts, const vectors_t *given,
                        const progress_t *progress, err_t *err);
/* Examples without targets. Where *space is NULL, it is made from these texts and becomes the
 * caller's; pass it again for further texts. */
examples_t *featurizer_examples(const featurizer_t *self, const strings_t *texts,
                                const vectors_t *given, space_t **space, const progress_t *progress,
                                err_t *err);

/* Fails unless there is a vector for each of n items. */
int featurizer_check_count(const vectors_t *vectors, size_t n, err_t *err);
