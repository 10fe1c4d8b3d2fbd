#include "workers/models/featurizer.h"

featurizer_t *featurizer_new(feature_choice_t choice, const progress_t *progress, err_t *err)
{
    OWNED(featurizer) *self = g_new(featurizer_t, 1);
    *self = (featurizer_t){
        .sparse = choice.sparse, .dense = choice.dense, .encoder_spec = g_strdup(choice.encoder)};
    if (choice.encoder && !(self->encoder = encoder_open(choice.encoder, progress, err)))
        return NULL;
    return g_steal_pointer(&self);
}

featurizer_t *featurizer_open(const json_t *options, bool has_vectors, bool has_pairs,
                              const progress_t *progress, err_t *err)
{
    feature_choice_t choice;
    if (feature_choose(options, has_vectors, has_pairs, &choice, err) < 0)
        return NULL;
    if (choice.encoder && has_vectors) {
        err_set(err, ERR_USAGE, "--encoder and --vectors both give vectors; choose one");
        return NULL;
    }
    return featurizer_new(choice, progress, err);
}

void featurizer_destroy(featurizer_t **self_p)
{
    g_autofree featurizer_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    vector_cache_destroy(&self->cache);
    encoder_destroy(&self->encoder);
    g_free(self->encoder_spec);
}

void featurizer_use_cache(featurizer_t *self)
{
    if (self->encoder && !self->cache)
        self->cache = vector_cache_open(self->encoder);
}

int featurizer_vectors(const featurizer_t *self, const strings_t *texts, const vectors_t *given,
                       const progress_t *progress, vectors_t **vectors, err_t *err)
{
    *vectors = NULL;
    if (self->encoder) {
        if (!(*vectors = vector_cache_embed(self->cache, self->encoder, texts, progress, err)))
            return -1;
    } else if (self->dense) {
        if (featurizer_check_count(given, texts->n, err) < 0)
            return -1;
        *vectors = vectors_new(NULL, 0, given->dim);
        vectors_append(*vectors, given);
    }
    return 0;
}

pool_t *featurizer_pool(const featurizer_t *self, const strings_t *texts, const vectors_t *given,
                        const progress_t *progress, err_t *err)
{
    OWNED(vectors) *vectors = NULL;
    if (featurizer_vectors(self, texts, given, progress, &vectors, err) < 0)
        return NULL;
    return pool_from_texts(texts, vectors, self->sparse);
}

static examples_t *in_new_space(const featurizer_t *self, const strings_t *texts,
                                const vectors_t *given, space_t **space, const progress_t *progress,
                                err_t *err)
{
    OWNED(pool) *pool = featurizer_pool(self, texts, given, progress, err);
    if (!pool)
        return NULL;
    examples_t *examples = examples_from_pool(pool, NULL, pool->n, NULL);
    *space = g_steal_pointer(&pool->space);
    return examples;
}

examples_t *featurizer_examples(const featurizer_t *self, const strings_t *texts,
                                const vectors_t *given, space_t **space, const progress_t *progress,
                                err_t *err)
{
    if (!*space)
        return in_new_space(self, texts, given, space, progress, err);
    OWNED(vectors) *vectors = NULL;
    if (featurizer_vectors(self, texts, given, progress, &vectors, err) < 0)
        return NULL;
    uint32_t dim = vectors ? vectors->dim : 0;
    if (dim != (*space)->dense_dim) {
        err_set(err, ERR_INPUT, "the vectors have %u columns, and the model's have %u", dim,
                (*space)->dense_dim);
        return NULL;
    }
    return examples_from_texts(*space, texts, vectors, NULL);
}

int featurizer_check_count(const vectors_t *vectors, size_t n, err_t *err)
{
    if (vectors->n == n)
        return 0;
    return err_set(err, ERR_INPUT,
                   "--vectors has %zu rows for %zu items; it needs one for each item that has a "
                   "text, in the same order",
                   vectors->n, n);
}
